#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "cluster/decide.h"
#include "kube/events.h"
#include "operator/caches.h"
#include "operator/kafka_link.h"
#include "operator/metrics.h"
#include "operator/writer.h"

namespace herald::controller {

// Looks at a cluster, has decide() say what to do, and does it. What it keeps in memory only saves work.
class Reconciler {
 public:
  Reconciler(const kube::Client& client, cluster::Installation installation, Caches& caches,
             kube::WorkQueue& queue, Metrics& metrics);

  // Takes clusters from the queue until it is shut down. Several threads may.
  void work();

 private:
  struct Memory {
    std::string uid;
    WriteLog writes;
    std::shared_ptr<KafkaLink> kafka;
  };

  // Returns whether all its writes succeeded.
  bool pass(const std::string& key);
  Memory& memory_of(const std::string& key, const std::string& uid);
  void forget(const std::string& key);
  void take_step(const cluster::KafkaCluster& cluster, cluster::Decision& decision, KafkaLink& kafka);
  void restart(const cluster::KafkaCluster& cluster, const cluster::Restart& step, KafkaLink& kafka);
  void report(const std::string& key, const cluster::World& world, cluster::Decision& decision,
              const Writer& writer);
  void announce(const listeners::Spec& spec, const std::string& uid, const cluster::StepText& text,
                bool warning = false);

  kube::Client client_;
  cluster::Installation installation_;
  Caches& caches_;
  kube::WorkQueue& queue_;
  Metrics& metrics_;
  kube::EventRecorder events_;
  std::mutex mutex_;
  std::map<std::string, Memory> memories_;
};

}  // namespace herald::controller

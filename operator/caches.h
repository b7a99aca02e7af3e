#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "cluster/world.h"
#include "kube/cache.h"
#include "kube/work_queue.h"

namespace herald::controller {

// What Kubernetes holds, kept current by watches. A change queues the clusters that it bears on, as
// "namespace/name".
class Caches {
 public:
  // No namespaces means all.
  Caches(const kube::Client& client, std::vector<std::string> namespaces, kube::WorkQueue& queue);

  // Why the first lists are not complete; empty once they are.
  std::string trouble() const;

  // Null if it is gone.
  std::shared_ptr<const cluster::KafkaCluster> cluster(const std::string& key) const;
  // Fills in all that belongs to the world's cluster. False while something that it names has not been looked
  // up yet; the cluster is queued again when it has. Throws if that cannot be done.
  bool fill(const std::string& key, cluster::World& world);
  void forget(const std::string& key);

  bool serves(cluster::Kind kind, const std::string& namespace_name) const;
  // Each takes what a write of ours returned.
  void put(cluster::Kind kind, const Json& object);
  void put_cluster(const Json& object);

 private:
  using ObjectCache = kube::Cache<cluster::Object>;
  struct Scope {
    std::unique_ptr<kube::Cache<cluster::KafkaCluster>> clusters;
    std::map<cluster::Kind, std::unique_ptr<ObjectCache>> objects;
  };
  struct Subject {
    std::set<std::string> clusters;
    std::shared_ptr<ObjectCache> watch;  // of one that is named
  };

  const Scope& scope(const std::string& namespace_name) const;
  Scope watch_scope(const std::string& namespace_name);
  void queue_followers(const std::string& subject);
  void follow(const std::string& key, const std::set<std::string>& subjects);
  std::shared_ptr<ObjectCache> watch_named(const std::string& subject, const std::string& namespace_name,
                                           const cluster::ObjectKey& object);

  kube::Client client_;
  kube::WorkQueue& queue_;
  // Nodes, Gateways and named objects have no label of ours, so who follows which is noted here.
  std::mutex mutex_;
  std::map<std::string, Subject> subjects_;
  std::map<std::string, std::set<std::string>> followed_;  // by cluster
  std::map<std::string, Scope> scopes_;
  kube::Cache<listeners::NodeFacts> nodes_;
  struct Gateway {
    std::string key;
    listeners::GatewayFacts facts;
    bool operator==(const Gateway&) const = default;
  };
  kube::Cache<Gateway> gateways_;
};

}  // namespace herald::controller

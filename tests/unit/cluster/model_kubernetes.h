#pragma once

#include <stdexcept>

#include "tests/unit/cluster/model_kafka.h"

namespace herald::cluster::model {

inline void promise(bool kept, const char* breach, int id = -1) {
  if (!kept) throw std::logic_error(breach + (id == -1 ? "" : ": node " + std::to_string(id)));
}

inline bool is_broker(int id) { return id < listeners::first_controller_id; }

// Settings are known by a number. Kafka exits on negative ones, but controllers only on the even of those.
inline bool is_fatal(int settings, int id) { return settings < 0 && (is_broker(id) || settings % 2 == 0); }

// What a node starts on: its plan and its Secret.
struct Launch {
  int settings = 0;
  std::string address;  // of the load balancer
  bool waiting = false;
  bool founder = false;
  std::string founding_pod;
  listeners::Report report;
  StringMap advertised;
  std::string certificate;
  std::string trusted;
  bool operator==(const Launch&) const = default;
};

// A StatefulSet and its disruption budget.
struct Workload {
  int replicas = 0;
  std::string pod_template;
  int min_available = 0;
};

// What the operator has stored, as far as it has an effect.
struct Stored {
  Record record;
  Workload brokers;
  Workload controllers;
  std::map<int, Launch> plans;
  std::set<int> services;

  Workload& workload(int id) { return is_broker(id) ? brokers : controllers; }
};

// What the operator's watches report.
struct Observed {
  std::map<int, Pod> pods;
  std::map<int, int> claims;
  std::map<int, std::string> addresses;
};

// Kubernetes' controllers, the kubelets and the sidecars.
struct Kubernetes {
  struct Slot {
    int due = 0;                  // of what happens to the pod next
    std::optional<Launch> file;   // the last that the sidecar wrote
    Launch loaded;                // by the last start
    std::string directory;        // empty until the volume is formatted
    bool has_founded = false;     // on any volume
    int unschedulable_until = 0;  // for a new pod
  };
  struct Balancer {
    std::string address;
    int blank_until = 0;
    std::set<std::string> ever;
  };

  void tick(Dice& dice);
  // As far as the disruption budget goes.
  bool may_evict(int id);
  void terminate(Dice& dice, int id);
  void crash(Dice& dice, int id);
  void wipe(int id);
  void reassign_address(int id);
  Moment now() const { return Moment(std::chrono::seconds(1'800'000'000 + kafka.now)); }

  Kafka kafka;
  Stored stored;
  Observed live;
  std::map<int, Slot> slots;
  std::map<int, Balancer> balancers;
  int founders = 0;
  bool combined = false;
  int longest_wait_for_address = 1;

 private:
  void scale(Dice& dice, int first_id);
  void run(Dice& dice, int id, Pod& pod);
  bool format(int id, const Pod& pod);
  void start(int id, Pod& pod);
  void assign_addresses(Dice& dice);

  int serial_ = 0;
};

}  // namespace herald::cluster::model

#pragma once

#include "cluster/decide.h"
#include "tools/plan/live.h"

namespace herald::plan {

// Plays Kubernetes' part on a copy of the world, so that decide() gets beyond its first pass. What Kubernetes
// would assign gets a stand-in.
class Rehearsal {
 public:
  explicit Rehearsal(const Snapshot& snapshot) : snapshot_(snapshot), world_(snapshot.world) {}

  // Until new objects and pods exist and have their addresses. No pod has been restarted by then.
  cluster::Decision run();
  // Skips the restarts and the drain, and runs on from there.
  cluster::Decision finish();

  const cluster::World& world() const { return world_; }
  // The text with "<pending>" for each stand-in.
  std::string without_stand_ins(std::string text) const;

 private:
  void store(cluster::Kind kind, Json manifest);
  void assign_service(Json& service);
  void add_pod(const std::string& name);
  std::string stand_in(const std::string& owner, bool port);

  const Snapshot& snapshot_;
  cluster::World world_;
  std::map<std::pair<std::string, bool>, std::string> stand_ins_;
};

}  // namespace herald::plan

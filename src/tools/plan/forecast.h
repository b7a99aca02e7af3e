#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/plan/live.h"

// What the operator would do, from its own decide(). No I/O.
namespace herald::plan {

using listeners::Strings;

struct ObjectChange {
  std::string kind;
  std::string name;
  bool load_balancer = false;
};

// The same change on all of `nodes`. Nothing stands for "not set".
struct SettingChange {
  std::string key;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::vector<int> nodes;
};

struct PodRestart {
  int id = 0;
  std::string pod;
  std::string reason;
};

struct Forecast {
  std::string cluster;  // "namespace/name"
  bool is_new = false;
  Strings fields;  // of the spec, that change
  std::vector<ObjectChange> created;
  std::vector<ObjectChange> changed;
  std::vector<ObjectChange> removed;
  int balancers_before = 0;
  int balancers_after = 0;
  std::vector<SettingChange> settings;
  std::vector<PodRestart> restarts;
  bool restarts_are_users = false;
  Strings notes;
  std::vector<Problem> problems;  // why it would not be carried out
};

// The snapshot's world holds the wanted KafkaCluster. `live` is the present one, or null.
Forecast forecast(const Snapshot& snapshot, const Json& live);

}  // namespace herald::plan

#pragma once

#include <optional>
#include <vector>

#include "base/json.h"
#include "cluster/world.h"
#include "kube/client.h"

// What a plan needs from the API server. Nothing is stored there.
namespace herald::plan {

// The KafkaCluster as it would be after `kubectl apply`, by a dry run. `live` is null if there is none.
Json try_apply(const kube::Client& client, const Json& manifest, const Json& live);

struct Snapshot {
  cluster::World world;
  std::map<std::string, Json> services;  // whole, by name
};

// What belongs to this KafkaCluster, and what either it or the `live` one refers to.
Snapshot read_snapshot(const kube::Client& client, const Json& wanted, const Json& live);

}  // namespace herald::plan

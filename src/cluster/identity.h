#pragma once

#include <optional>

#include "cluster/record.h"
#include "cluster/world.h"

// Opening a cluster's record, and bringing it up to date with the spec and the pods.
namespace herald::cluster {

// Kafka that the user runs has no identity here, and must not touch that of an earlier cluster of its name.
inline std::string identity_secret_name(const listeners::Spec& spec) {
  return spec.name + (spec.existing ? "-record" : "-identity");
}
StringMap identity_secret_data(const Record& record);

// Throws Error if it cannot be read.
std::optional<Record> stored_record(const World& world);

// The stored record or a new one, following the spec. Throws Error where going on could harm data.
Record open_record(const World& world, const listeners::Spec& spec);

// Of all nodes that have plans, controllers first.
std::vector<int> node_ids(const listeners::Spec& spec, const Record& record);

std::string claim_name(const listeners::Spec& spec, int node_id);

}  // namespace herald::cluster

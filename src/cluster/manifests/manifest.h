#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "cluster/context.h"

namespace herald::cluster {

// An object as Herald wants it.
struct Manifest {
  Kind kind;
  Json body;
  Json on_creation;  // a merge patch, dropped if the API server refuses it

  std::string name() const { return name_of(body); }
};

using Manifests = std::vector<Manifest>;

enum class Lifetime {
  owned,     // goes with the KafkaCluster
  retained,  // stays, unless the deletion policy is Delete
  forever,
};

// Nothing of the KafkaCluster's own labels and annotations is copied, so that tools which track by them see
// no children.
Manifest make_manifest(const Context& context, Kind kind, const std::string& name,
                       Lifetime lifetime = Lifetime::owned);
Manifest make_secret(const Context& context, const std::string& name, const StringMap& data,
                     Lifetime lifetime = Lifetime::owned);

enum class Role { controller, broker };
const char* role_name(Role role);
Json pod_selector(const listeners::Spec& spec, Role role);

}  // namespace herald::cluster

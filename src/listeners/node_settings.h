#pragma once

#include <string>

#include "listeners/facts.h"
#include "listeners/properties.h"
#include "listeners/spec.h"

// A node's settings, apart from its client listeners.
namespace herald::listeners {

// For a cluster that is created with this spec.
int default_replication_factor(const Spec& spec);
std::string min_in_sync(const Spec& spec, int replication_factor);

// Its id, roles and internal listeners, spec.config, and the replication defaults.
Properties node_settings(const Spec& spec, int node_id, const Facts& facts, int replication_factor);

// Adds what holds only in Herald's pods: the log directory, the authorizer and the way to the quorum.
void add_pod_settings(Properties& settings, const Spec& spec, const Facts& facts, int controllers);

// The name of all dedicated controllers at once.
std::string quorum_host(const Spec& spec, const Facts& facts);

}  // namespace herald::listeners

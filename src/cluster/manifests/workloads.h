#pragma once

#include "cluster/manifests/manifest.h"

namespace herald::cluster {

// Of what the user asked of a role's pods. What Herald adds is left out, so that upgrading Herald restarts
// nothing.
std::string template_digest(const Context& context, Role role);

// For each role: the StatefulSet, its headless Service and its disruption budget.
Manifests workload_manifests(const Context& context);

inline std::string service_account_name(const listeners::Spec& spec) { return spec.name + "-kafka"; }

}  // namespace herald::cluster

#pragma once

#include "cluster/manifests/manifest.h"

namespace herald::cluster {

Json pod_template(const Context& context, Role role);

// The parts that a pod of the user's own needs too.
Json sidecar_container(const std::string& image);
Json sidecar_volumes();

// The ports that the brokers open on their nodes.
std::vector<int> host_ports(const listeners::Spec& spec, Role role);

// Like a merge patch, except that lists whose items have names are merged by name.
void overlay(Json& base, const Json& patch);

}  // namespace herald::cluster

#pragma once

#include "cluster/manifests/manifest.h"

// Who may reach what.
namespace herald::cluster {

// Lets the sidecars read their cluster's plans and annotate its pods, and nothing else: not the authorities'
// keys.
Manifests sidecar_permissions(const Context& context);

Manifest network_policy(const Context& context);

}  // namespace herald::cluster

#pragma once

#include "cluster/manifests/manifest.h"

namespace herald::cluster {

// The Services and routes through which clients get to a listener.
Manifests entry_manifests(const Context& context, const listeners::Listener& listener);

}  // namespace herald::cluster

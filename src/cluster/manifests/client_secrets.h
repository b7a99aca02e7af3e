#pragma once

#include "cluster/credentials/issuing.h"
#include "cluster/manifests/manifest.h"

namespace herald::cluster {

// What applications mount: the authority to trust, each published listener's settings, and users'
// certificates.
Manifests client_secrets(const Context& context, const Authorities& authorities, const Supplied& supplied);

// Empty until the listener is published.
std::string bootstrap_servers(const Record& record, const std::string& listener);

}  // namespace herald::cluster

#pragma once

#include "listeners/listener_type.h"

namespace herald::listeners {

// The Gateway's address, and the port of its listener with this protocol (and this port, unless that is 0).
// The port stays unknown until the Gateway has accepted the entry's route.
Location locate_on_gateway(const Entry& entry, std::string_view protocol, int port);

}  // namespace herald::listeners

#pragma once

#include "listeners/listener_type.h"

namespace herald::listeners {

// The address of the node that the entry's broker runs on. The port is left to the caller.
Location locate_on_node(const Entry& entry);

}  // namespace herald::listeners

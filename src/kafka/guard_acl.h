#pragma once

#include "kafka/access.h"

namespace herald::kafka {

// Where resources without ACLs are open to all, the cluster itself is open until it has one. This one closes
// it, and grants only what every producer needs.
inline Acl guard_acl() { return {.principal = "User:*", .operation = Acl::Operation::idempotent_write}; }

}  // namespace herald::kafka

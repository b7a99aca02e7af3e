#include "listeners/types/gateway.h"

namespace herald::listeners {

Location locate_tls_route(const Entry& entry) { return locate_on_gateway(entry, "TLS", 0); }

}  // namespace herald::listeners

#include "listeners/types/gateway.h"

namespace herald::listeners {

Location locate_tcp_route(const Entry& entry) {
  return locate_on_gateway(entry, "TCP", entry.outside_port());
}

}  // namespace herald::listeners

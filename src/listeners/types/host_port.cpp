#include "listeners/types/node_address.h"

namespace herald::listeners {

Location locate_host_port(const Entry& entry) {
  Location location = locate_on_node(entry);
  location.port = entry.listener.port;
  return location;
}

}  // namespace herald::listeners

#include "listeners/types/node_address.h"

namespace herald::listeners {

Location locate_node_port(const Entry& entry) {
  Location location = locate_on_node(entry);
  // Even a fixed port counts only once the Service has it: another Service may hold it.
  location.port = entry.service().node_port;
  location.source += (location.source.empty() ? "Service/" : ", Service/") + entry.name();
  if (location.port == 0) location.waiting = "Service/" + entry.name() + " has no node port yet";
  return location;
}

}  // namespace herald::listeners

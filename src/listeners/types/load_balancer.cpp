#include "listeners/host.h"
#include "listeners/listener_type.h"

namespace herald::listeners {

Location locate_load_balancer(const Entry& entry) {
  Location location{.port = entry.outside_port(), .source = "Service/" + entry.name()};
  const auto& service = entry.service();
  location.host = choose_host(service.balancer_names.empty() ? service.balancer_ips : service.balancer_names,
                              entry.listener.ip_families);
  if (location.host.empty()) location.waiting = location.source + " has no load balancer address yet";
  return location;
}

}  // namespace herald::listeners

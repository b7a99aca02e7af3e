#include <algorithm>

#include "listeners/host.h"
#include "listeners/listener_type.h"

namespace herald::listeners {

Location locate_load_balancer(const Entry& entry) {
  Location location{.port = entry.outside_port(), .source = "Service/" + entry.name()};
  const auto& service = entry.service();
  const auto& families = entry.listener.ip_families;
  // Providers list a balancer's addresses in any order, and a new order must not look like a new address.
  const auto preferred = [&](const std::string& ip) {
    return std::pair(ip_family(ip) != (families.empty() ? "IPv4" : families.front()), ip);
  };
  if (!service.balancer_names.empty()) {
    location.host = std::ranges::min(service.balancer_names);
  } else if (!service.balancer_ips.empty()) {
    location.host = std::ranges::min(service.balancer_ips, {}, preferred);
  } else {
    location.waiting = location.source + " has no load balancer address yet";
  }
  return location;
}

}  // namespace herald::listeners

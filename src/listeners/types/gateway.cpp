#include "listeners/types/gateway.h"

#include <fmt/core.h>

#include <algorithm>

#include "listeners/host.h"

namespace herald::listeners {

Location locate_on_gateway(const Entry& entry, std::string_view protocol, int port) {
  const std::string key = gateway_key(entry.spec, entry.listener);
  Location location{.source = "Gateway/" + key};
  const auto gateway = entry.facts.gateways.find(key);
  if (gateway == entry.facts.gateways.end()) {
    location.waiting = location.source + " does not exist, or the Gateway API is not installed";
    return location;
  }
  const auto& [addresses, listeners] = gateway->second;
  location.host = choose_host(addresses, entry.listener.ip_families);
  if (location.host.empty()) location.waiting = location.source + " has no address yet";

  const auto& section = entry.listener.gateway.section_name;
  const auto listener = std::ranges::find_if(listeners, [&](const GatewayListener& candidate) {
    return candidate.protocol == protocol && (port == 0 || candidate.port == port) &&
           (section.empty() || candidate.name == section);
  });
  const auto route = entry.facts.routes.find(entry.name());
  const RouteFacts verdict = route == entry.facts.routes.end() ? RouteFacts{} : route->second;
  if (listener == listeners.end()) {
    location.waiting = fmt::format("{} has no {} listener{}{}", location.source, protocol,
                                   section.empty() ? "" : " named " + section,
                                   port == 0 ? "" : fmt::format(" on port {}", port));
  } else if (!verdict.accepted) {
    location.waiting =
        fmt::format("{} has not accepted {}/{}{}", location.source, type_of(entry.listener).route,
                    entry.name(), verdict.refusal.empty() ? " yet" : ": " + verdict.refusal);
  } else {
    location.port = listener->port;
  }
  return location;
}

}  // namespace herald::listeners

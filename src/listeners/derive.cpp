#include "listeners/derive.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "listeners/listener_type.h"
#include "listeners/names.h"
#include "listeners/template.h"

namespace herald::listeners {
namespace {

// What Kubernetes assigned, with the spec's overrides on top.
Address entry_address(const Entry& entry) {
  const Listener& listener = entry.listener;
  Location location = type_of(listener).locate(entry);
  const auto& options = entry.options();
  const auto& host = entry.host_template();
  if (!host.empty()) {
    location.host = expand(host, entry.spec, entry.broker_id, entry.facts).value_or("");
    location.host_is_nodes = depends_on_node(host);
    if (location.host.empty()) {
      location.waiting =
          entry.node() ? fmt::format("'{}' needs a zone, and Node/{} has none", host, entry.node()->name)
                       : fmt::format("'{}' needs the pod's node, and it has none yet", host);
    }
  }
  const int port = options.port == 0 && entry.broker_id ? listener.advertised_port : options.port;
  // An override changes the number, and does not stand in for a way in that does not exist yet.
  if (port != 0 && location.port != 0) location.port = port;

  Address address{.source = location.source, .node_bound = location.host_is_nodes};
  if (location.host.empty() || location.port == 0) {
    address.waiting = location.waiting;
  } else if (!is_dialable(location.host)) {
    address.waiting = fmt::format("'{}' is not a host name or address that a client can dial", location.host);
  } else {
    address.endpoint = Endpoint{location.host, location.port};
  }
  return address;
}

void derive_bootstrap(const Entry& entry, ListenerAddresses& addresses) {
  int port_on_every_node = 0;
  if (has_bootstrap_service(entry.listener)) {
    const Address own = entry_address(entry);
    if (own.endpoint) addresses.bootstrap = {*own.endpoint};
    addresses.bootstrap_waiting = own.waiting;
    if (!own.node_bound || !own.waiting.empty()) return;
    port_on_every_node = entry.service().node_port;
  }
  std::set<Endpoint> listed;
  for (const auto& [id, address] : addresses.brokers) {
    if (!address.endpoint) continue;
    Endpoint endpoint = *address.endpoint;
    if (port_on_every_node != 0) endpoint.port = port_on_every_node;
    if (listed.insert(endpoint).second) addresses.bootstrap.push_back(endpoint);
  }
  if (addresses.bootstrap.empty()) addresses.bootstrap_waiting = "no broker has an address yet";
}

}  // namespace

bool ListenerAddresses::complete() const {
  return std::ranges::all_of(brokers, [](const auto& broker) { return broker.second.endpoint.has_value(); });
}

Addresses derive(const Spec& spec, const Facts& facts, int brokers) {
  Addresses all;
  std::map<Endpoint, std::pair<int, const Listener*>> owners;
  // Broker by broker, so that adding one never takes an address from another.
  for (int id = first_broker_id(spec); id < first_broker_id(spec) + brokers; ++id) {
    for (const Listener& listener : spec.listeners) {
      Address address = entry_address({spec, listener, facts, id});
      if (address.endpoint) {
        const auto [owner, fresh] = owners.try_emplace(*address.endpoint, id, &listener);
        if (!fresh) {
          address.waiting =
              fmt::format("{} is already the address of broker {} on listener '{}'",
                          to_string(*address.endpoint), owner->second.first, owner->second.second->name);
          address.endpoint.reset();
        }
      }
      all[listener.name].brokers.emplace(id, std::move(address));
    }
  }
  for (const Listener& listener : spec.listeners) {
    derive_bootstrap({spec, listener, facts, std::nullopt}, all[listener.name]);
  }
  return all;
}

}  // namespace herald::listeners

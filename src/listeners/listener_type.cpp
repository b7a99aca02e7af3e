#include "listeners/listener_type.h"

#include <algorithm>

#include "base/error.h"
#include "listeners/names.h"

namespace herald::listeners {

// Each is defined in a file of types/.
Location locate_internal(const Entry&), locate_cluster_ip(const Entry&), locate_node_port(const Entry&),
    locate_host_port(const Entry&), locate_load_balancer(const Entry&), locate_tls_route(const Entry&),
    locate_tcp_route(const Entry&), locate_ingress(const Entry&), locate_localhost(const Entry&);

std::span<const ListenerType> listener_types() {
  // clang-format off
  static constexpr ListenerType types[] = {
    // name          locate                broker Service  bootstrap       route       outside loopback host port
    {"internal",     locate_internal,      "",             "ClusterIP",    "",         false,  false,   false},
    {"clusterIP",    locate_cluster_ip,    "ClusterIP",    "ClusterIP",    "",         false,  false,   false},
    {"nodePort",     locate_node_port,     "NodePort",     "NodePort",     "",         true,   false,   false},
    {"hostPort",     locate_host_port,     "",             "",             "",         true,   false,   true},
    {"loadBalancer", locate_load_balancer, "LoadBalancer", "LoadBalancer", "",         true,   false,   false},
    {"tlsRoute",     locate_tls_route,     "ClusterIP",    "ClusterIP",    "TLSRoute", true,   false,   false},
    {"tcpRoute",     locate_tcp_route,     "ClusterIP",    "ClusterIP",    "TCPRoute", true,   false,   false},
    {"ingress",      locate_ingress,       "ClusterIP",    "ClusterIP",    "Ingress",  true,   false,   false},
    {"localhost",    locate_localhost,     "",             "",             "",         false,  true,    false},
  };
  // clang-format on
  return types;
}

const ListenerType& type_of(const Listener& listener) {
  const auto types = listener_types();
  const auto found = std::ranges::find(types, listener.type, &ListenerType::name);
  if (found == types.end()) {
    throw Error({"listener " + listener.name, "there is no type '" + listener.type + "'",
                 "see kubectl explain kafkacluster.spec.listeners.type"});
  }
  return *found;
}

bool has_bootstrap_service(const Listener& listener) {
  return listener.bootstrap_enabled && !type_of(listener).bootstrap_service.empty();
}

std::vector<Entry> entries(const Spec& spec, const Listener& listener, const Facts& facts, int brokers) {
  std::vector<Entry> all;
  if (has_bootstrap_service(listener)) all.push_back({spec, listener, facts, std::nullopt});
  if (type_of(listener).broker_service.empty()) return all;
  for (int n = 0; n < brokers; ++n) all.push_back({spec, listener, facts, first_broker_id(spec) + n});
  return all;
}

std::string Entry::name() const {
  return broker_id ? broker_entry_name(spec, listener, *broker_id) : bootstrap_entry_name(spec, listener);
}

const EntryOptions& Entry::options() const {
  static const EntryOptions none;
  if (!broker_id) return listener.bootstrap;
  const auto found = listener.brokers.find(*broker_id);
  return found == listener.brokers.end() ? none : found->second;
}

const std::string& Entry::host_template() const {
  return options().host.empty() && broker_id ? listener.advertised_host : options().host;
}

int Entry::outside_port() const {
  if (broker_id) return listener.base_port != 0 ? listener.base_port + *broker_id : listener.port;
  return listener.bootstrap.port != 0 ? listener.bootstrap.port : listener.port;
}

int Entry::fixed_node_port() const {
  const bool from_base =
      broker_id && listener.base_port != 0 && type_of(listener).broker_service == "NodePort";
  return options().node_port == 0 && from_base ? outside_port() : options().node_port;
}

const ServiceFacts& Entry::service() const {
  static const ServiceFacts none;
  const auto found = facts.services.find(name());
  return found == facts.services.end() ? none : found->second;
}

const NodeFacts* Entry::node() const { return broker_id ? facts.node_of(*broker_id) : nullptr; }

}  // namespace herald::listeners

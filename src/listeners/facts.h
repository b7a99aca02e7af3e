#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "listeners/spec.h"

// What Kubernetes has assigned, as far as addresses depend on it.
namespace herald::listeners {

struct ServiceFacts {
  int node_port = 0;
  Strings balancer_names;
  Strings balancer_ips;
  Strings ip_families;
  bool operator==(const ServiceFacts&) const = default;
};

struct NodeAddress {
  std::string type;
  std::string address;
  bool operator==(const NodeAddress&) const = default;
};

struct NodeFacts {
  std::string name;
  std::vector<NodeAddress> addresses;
  StringMap labels;
  StringMap annotations;
  bool operator==(const NodeFacts&) const = default;

  std::string zone() const {
    const auto found = labels.find("topology.kubernetes.io/zone");
    return found == labels.end() ? "" : found->second;
  }
};

struct GatewayListener {
  std::string name;
  std::string protocol;
  int port = 0;
  bool operator==(const GatewayListener&) const = default;
};

struct GatewayFacts {
  Strings addresses;
  std::vector<GatewayListener> listeners;
  bool operator==(const GatewayFacts&) const = default;
};

struct RouteFacts {
  bool accepted = false;
  std::string refusal;  // the Gateway's reason, if it gave one
  bool operator==(const RouteFacts&) const = default;
};

struct Facts {
  std::string cluster_domain = "cluster.local";
  std::string pod_subdomain;                     // the serviceName of a StatefulSet that the user runs
  std::map<std::string, ServiceFacts> services;  // by name
  std::map<std::string, RouteFacts> routes;      // by name
  std::map<std::string, GatewayFacts> gateways;  // by gateway_key
  std::map<int, std::shared_ptr<const NodeFacts>> nodes;  // by the id of the Kafka node whose pod is there

  const NodeFacts* node_of(int node_id) const {
    const auto found = nodes.find(node_id);
    return found == nodes.end() ? nullptr : found->second.get();
  }
};

// "namespace/name"
inline std::string gateway_key(const Spec& spec, const Listener& listener) {
  const auto& gateway = listener.gateway;
  return (gateway.namespace_name.empty() ? spec.namespace_name : gateway.namespace_name) + "/" + gateway.name;
}

}  // namespace herald::listeners

#include "cluster/manifests/entries.h"

#include "listeners/listener_type.h"
#include "listeners/names.h"
#include "listeners/template.h"

namespace herald::cluster {
namespace {

using listeners::Entry;

template <typename T>
void set_if_given(Json& object, const char* key, const T& value) {
  if (value != T{}) object[key] = value;
}

void add_templated(Json& metadata, const char* field, const Entry& entry, const StringMap& of_brokers,
                   StringMap own) {
  if (entry.broker_id) own.insert(of_brokers.begin(), of_brokers.end());
  for (const auto& [key, value] : own) {
    const auto text = listeners::expand(value, entry.spec, entry.broker_id, entry.facts);
    if (text && !at(metadata, field).contains(key)) metadata[field][key] = *text;
  }
}

// `in_front` is the object that clients meet first. It takes the user's annotations and labels.
Manifest entry_manifest(const Context& context, const Entry& entry, Kind kind, bool in_front) {
  const auto& type = listeners::type_of(entry.listener);
  // Only these hold an address that creating them again would not bring back.
  const bool holds_address = type.outside && type.route.empty();
  Manifest manifest =
      make_manifest(context, kind, entry.name(), holds_address ? Lifetime::retained : Lifetime::owned);
  Json& metadata = manifest.body["metadata"];
  metadata["labels"][label::listener] = entry.listener.name;
  if (entry.broker_id) metadata["labels"][label::broker] = std::to_string(*entry.broker_id);
  if (in_front) {
    add_templated(metadata, "labels", entry, entry.listener.labels, entry.options().labels);
    add_templated(metadata, "annotations", entry, entry.listener.annotations, entry.options().annotations);
  }
  return manifest;
}

void add_balancer_options(const Entry& entry, Json& service) {
  const auto& listener = entry.listener;
  Json& spec = service["spec"];
  set_if_given(spec, "loadBalancerClass", listener.class_name);
  set_if_given(spec, "loadBalancerSourceRanges", listener.source_ranges);
  set_if_given(spec, "loadBalancerIP",
               listener.shared_ip.empty() ? entry.options().load_balancer_ip : listener.shared_ip);
  if (listener.allocate_node_ports) spec["allocateLoadBalancerNodePorts"] = *listener.allocate_node_ports;
  if (listener.shared_ip.empty()) return;
  for (const char* key : {"metallb.io/allow-shared-ip", "lbipam.cilium.io/sharing-key"}) {
    service["metadata"]["annotations"].emplace(key, entry.spec.namespace_name + "." + entry.spec.name);
  }
}

Manifest entry_service(const Context& context, const Entry& entry) {
  const auto& listener = entry.listener;
  const auto& type = listeners::type_of(listener);
  const std::string_view service_type = entry.broker_id ? type.broker_service : type.bootstrap_service;
  const bool dialled_directly = type.route.empty() && service_type != "NodePort";
  // The name and appProtocol keep service meshes from taking the traffic for HTTP.
  Json port = {{"name", "tcp-kafka"},
               {"appProtocol", "tcp"},
               {"protocol", "TCP"},
               {"port", dialled_directly ? entry.outside_port() : listener.port},
               {"targetPort", listener.port}};
  set_if_given(port, "nodePort", entry.fixed_node_port());

  Manifest service = entry_manifest(context, entry, Kind::service, type.route.empty());
  Json& spec = service.body["spec"];
  spec = {{"type", service_type}, {"ports", Json::array({port})}};
  if (entry.broker_id) {
    spec["selector"]["statefulset.kubernetes.io/pod-name"] =
        listeners::pod_name(entry.spec, *entry.broker_id);
    // A broker leads partitions before it is in sync on all of them.
    spec["publishNotReadyAddresses"] = true;
  } else {
    spec["selector"] = pod_selector(entry.spec, Role::broker);
  }
  set_if_given(spec, "externalTrafficPolicy", listener.traffic_policy);
  const std::string& family = listener.node_address.ip_family;
  set_if_given(spec, "ipFamilies",
               listener.ip_families.empty() && !family.empty() ? Strings{family} : listener.ip_families);
  set_if_given(spec, "ipFamilyPolicy", listener.ip_family_policy);
  set_if_given(spec, "externalIPs", entry.options().external_ips);
  if (service_type == "LoadBalancer") add_balancer_options(entry, service.body);

  if (const int last = lookup(context.record.node_ports, entry.name());
      last != 0 && !port.contains("nodePort")) {
    port["nodePort"] = last;
    service.on_creation["spec"]["ports"].push_back(port);
  }
  return service;
}

Json ingress_spec(const Entry& entry, const std::string& host) {
  const Json backend = {{"service", {{"name", entry.name()}, {"port", {{"number", entry.listener.port}}}}}};
  const Json path = {{"path", "/"}, {"pathType", "Prefix"}, {"backend", backend}};
  Json spec;
  spec["rules"].push_back({{"host", host}, {"http", {{"paths", Json::array({path})}}}});
  spec["tls"].push_back({{"hosts", Json::array({host})}});
  set_if_given(spec, "ingressClassName", entry.listener.class_name);
  return spec;
}

Json gateway_route_spec(const Entry& entry, Kind kind, const std::string& host) {
  const auto& gateway = entry.listener.gateway;
  Json parent = {{"name", gateway.name}};
  set_if_given(parent, "namespace", gateway.namespace_name);
  set_if_given(parent, "sectionName", gateway.section_name);
  Json spec;
  if (kind == Kind::tcp_route) {
    parent["port"] = entry.outside_port();
  } else {
    spec["hostnames"].push_back(host);
  }
  spec["parentRefs"].push_back(parent);
  const Json backend = {{"name", entry.name()}, {"port", entry.listener.port}};
  spec["rules"].push_back({{"backendRefs", Json::array({backend})}});
  return spec;
}

}  // namespace

Manifests entry_manifests(const Context& context, const listeners::Listener& listener) {
  Manifests manifests;
  const KindInfo* route_kind = find_kind(listeners::type_of(listener).route);
  for (const Entry& entry :
       listeners::entries(context.spec, listener, context.facts, context.record.brokers)) {
    manifests.push_back(entry_service(context, entry));
    if (route_kind == nullptr) continue;
    const Kind kind = route_kind->kind;
    std::string host =
        listeners::expand(entry.host_template(), entry.spec, entry.broker_id, entry.facts).value_or("");
    // Between two pods, a name that depends on the node is still the last one.
    if (const auto* plan =
            host.empty() && entry.broker_id ? context.stored_plan(*entry.broker_id) : nullptr) {
      host = lookup(plan->addresses, listener.name).endpoint.host;
    }
    if (host.empty() && kind != Kind::tcp_route) continue;
    Manifest route = entry_manifest(context, entry, kind, true);
    route.body["spec"] =
        kind == Kind::ingress ? ingress_spec(entry, host) : gateway_route_spec(entry, kind, host);
    if (kind == Kind::ingress) {
      for (const char* key : {"nginx.ingress.kubernetes.io/ssl-passthrough",
                              "ingress.kubernetes.io/ssl-passthrough", "haproxy.org/ssl-passthrough"}) {
        route.body["metadata"]["annotations"].emplace(key, "true");
      }
    }
    manifests.push_back(std::move(route));
  }
  return manifests;
}

}  // namespace herald::cluster

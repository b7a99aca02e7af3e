#include "cluster/manifests/workloads.h"

#include <algorithm>

#include "cluster/manifests/pod_template.h"
#include "listeners/names.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

Manifest role_manifest(const Context& context, Kind kind, Role role) {
  const auto& spec = context.spec;
  Manifest manifest = make_manifest(
      context, kind,
      role == Role::broker ? listeners::broker_set_name(spec) : listeners::controller_set_name(spec));
  manifest.body["metadata"]["labels"][label::role] = role_name(role);
  return manifest;
}

Manifest stateful_set(const Context& context, Role role) {
  const Record& record = context.record;
  Manifest set = role_manifest(context, Kind::stateful_set, role);
  // A claim template cannot change, so a larger size is given to the claims themselves.
  const auto* live = context.world.find<StatefulSet>(Kind::stateful_set, set.name());
  const auto& storage =
      live != nullptr ? live->storage
                      : (role == Role::broker ? context.spec.brokers : context.spec.controllers).storage;
  Json claim = {{"metadata", {{"name", "data"}}},
                {"spec",
                 {{"accessModes", Json::array({"ReadWriteOnce"})},
                  {"resources", {{"requests", {{"storage", storage.size}}}}}}}};
  if (!storage.class_name.empty()) claim["spec"]["storageClassName"] = storage.class_name;

  const int brokers = record.stopped_from != 0 ? record.stopped_from : record.brokers;
  set.body["spec"] = {{"replicas", role == Role::broker ? brokers : record.controllers},
                      {"serviceName", set.name()},
                      {"podManagementPolicy", "Parallel"},
                      {"updateStrategy", {{"type", "OnDelete"}}},
                      {"selector", {{"matchLabels", pod_selector(context.spec, role)}}},
                      {"template", pod_template(context, role)},
                      {"volumeClaimTemplates", Json::array({claim})}};
  return set;
}

Manifest headless_service(const Context& context, Role role) {
  const auto& spec = context.spec;
  Manifest service = role_manifest(context, Kind::service, role);
  Json ports;
  const auto add_port = [&ports](int port) {
    ports.push_back({{"name", "tcp-" + std::to_string(port)},
                     {"appProtocol", "tcp"},
                     {"protocol", "TCP"},
                     {"port", port}});
  };
  if (role == Role::controller || spec.combined) add_port(listeners::controller_port);
  if (role == Role::broker) add_port(listeners::replication_port);
  for (const auto& listener : spec.listeners) {
    if (role == Role::broker && listener.type == "internal") add_port(listener.port);
  }
  // Nodes find each other by these names before any of them is ready.
  service.body["spec"] = {{"clusterIP", "None"},
                          {"publishNotReadyAddresses", true},
                          {"selector", pod_selector(spec, role)},
                          {"ports", ports}};
  return service;
}

// A node that has never been ready is not counted on, so it holds up no eviction.
Manifest disruption_budget(const Context& context, Role role) {
  const auto joined = std::ranges::count_if(context.record.joined, [&](const auto& member) {
    return listeners::is_broker(context.spec, member.first) == (role == Role::broker);
  });
  Manifest budget = role_manifest(context, Kind::disruption_budget, role);
  budget.body["spec"] = {{"minAvailable", std::max<std::ptrdiff_t>(joined - 1, 0)},
                         {"unhealthyPodEvictionPolicy", "AlwaysAllow"},
                         {"selector", {{"matchLabels", pod_selector(context.spec, role)}}}};
  return budget;
}

}  // namespace

std::string template_digest(const Context& context, Role role) {
  const auto& pool = role == Role::broker ? context.spec.brokers : context.spec.controllers;
  return listeners::digest(dump(Json::array(
      {context.record.image, pool.resources_json, pool.pod_template_json, host_ports(context.spec, role)})));
}

Manifests workload_manifests(const Context& context) {
  Manifests manifests;
  for (const Role role : {Role::controller, Role::broker}) {
    if (role == Role::controller && context.spec.combined) continue;
    for (const auto make : {headless_service, disruption_budget, stateful_set})
      manifests.push_back(make(context, role));
  }
  return manifests;
}

}  // namespace herald::cluster

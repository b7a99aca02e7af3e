#include "cluster/manifests/permissions.h"

#include "cluster/identity.h"
#include "cluster/manifests/workloads.h"
#include "listeners/listener_type.h"
#include "listeners/names.h"

namespace herald::cluster {

Manifests sidecar_permissions(const Context& context) {
  const std::string name = service_account_name(context.spec);
  Strings pods;
  Strings plans;
  for (const int id : node_ids(context.spec, context.record)) {
    pods.push_back(listeners::pod_name(context.spec, id));
    plans.push_back(listeners::plan_name(pods.back()));
  }
  const auto rule = [](const Strings& resources, const Strings& names, const Strings& verbs) {
    return Json{
        {"apiGroups", Strings{""}}, {"resources", resources}, {"resourceNames", names}, {"verbs", verbs}};
  };
  Manifest role = make_manifest(context, Kind::role, name);
  role.body["rules"] = Json::array(
      {rule({"configmaps", "secrets"}, plans, {"list", "watch"}), rule({"pods"}, pods, {"patch"})});
  // A rule that names nothing covers everything.
  if (pods.empty()) role.body.erase("rules");
  // The user's own manifest says who gets the Role.
  if (context.spec.existing) return {role};

  Manifest binding = make_manifest(context, Kind::role_binding, name);
  binding.body["roleRef"] = {{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "Role"}, {"name", name}};
  binding.body["subjects"].push_back(
      {{"kind", "ServiceAccount"}, {"name", name}, {"namespace", context.spec.namespace_name}});
  return {make_manifest(context, Kind::service_account, name), role, binding};
}

Manifest network_policy(const Context& context) {
  const auto& spec = context.spec;
  const Json own_pods = {{"matchLabels", {{label::cluster, spec.name}}}};
  const Json operator_pods = {
      {"namespaceSelector",
       {{"matchLabels", {{"kubernetes.io/metadata.name", context.world.installation.operator_namespace}}}}},
      {"podSelector", {{"matchLabels", {{"app.kubernetes.io/name", "herald"}}}}}};
  Json rules;
  const auto allow = [&rules](const std::vector<int>& ports, const Json& peers) {
    Json rule;
    for (const int port : ports) rule["ports"].push_back({{"protocol", "TCP"}, {"port", port}});
    if (!peers.empty()) rule["from"] = peers;
    rules.push_back(rule);
  };
  allow({listeners::controller_port, listeners::replication_port},
        Json::array({{{"podSelector", own_pods}}, operator_pods}));
  for (const auto& listener : spec.listeners) {
    if (listeners::type_of(listener).loopback) continue;
    allow({listener.port},
          listener.allowed_peers_json.empty() ? Json() : Json::parse(listener.allowed_peers_json));
  }
  // Ports that the user declared in the pod template, as for metrics, are there to be reached.
  for (const auto* pool : {&spec.controllers, &spec.brokers}) {
    const Json wishes = pool->pod_template_json.empty() ? Json() : Json::parse(pool->pod_template_json);
    for (const Json& container : at(wishes, "spec", "containers")) {
      for (const Json& port : at(container, "ports")) {
        const int number = value_at<int>(port, "containerPort");
        const bool ours = number == listeners::controller_port || number == listeners::replication_port ||
                          std::ranges::count(spec.listeners, number, &listeners::Listener::port) != 0;
        if (!ours) allow({number}, Json());
      }
    }
  }
  Manifest policy = make_manifest(context, Kind::network_policy, service_account_name(spec));
  policy.body["spec"] = {{"podSelector", own_pods}, {"policyTypes", Strings{"Ingress"}}, {"ingress", rules}};
  return policy;
}

}  // namespace herald::cluster

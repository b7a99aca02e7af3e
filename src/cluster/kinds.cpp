#include "cluster/kinds.h"

#include <algorithm>

namespace herald::cluster {

std::string KindInfo::api_version() const {
  return resource.group.empty() ? resource.version : resource.group + "/" + resource.version;
}

std::span<const KindInfo> kinds() {
  namespace resources = kube::resources;
  static const KindInfo all[] = {
      {Kind::secret, "Secret", resources::secrets},
      {Kind::config_map, "ConfigMap", resources::config_maps},
      {Kind::service, "Service", resources::services},
      {Kind::tls_route, "TLSRoute", {gateways.group, "v1", "tlsroutes"}},
      {Kind::tcp_route, "TCPRoute", {gateways.group, "v1", "tcproutes"}},
      {Kind::ingress, "Ingress", resources::ingresses},
      {Kind::service_account, "ServiceAccount", resources::service_accounts},
      {Kind::role, "Role", resources::roles},
      {Kind::role_binding, "RoleBinding", resources::role_bindings},
      {Kind::network_policy, "NetworkPolicy", resources::network_policies},
      {Kind::disruption_budget, "PodDisruptionBudget", resources::disruption_budgets},
      {Kind::stateful_set, "StatefulSet", resources::stateful_sets},
      {Kind::pod, "Pod", resources::pods},
      {Kind::claim, "PersistentVolumeClaim", resources::volume_claims},
  };
  return all;
}

const KindInfo& info(Kind kind) { return *std::ranges::find(kinds(), kind, &KindInfo::kind); }

const KindInfo* find_kind(std::string_view name) {
  const auto found = std::ranges::find(kinds(), name, &KindInfo::name);
  return found == kinds().end() ? nullptr : &*found;
}

}  // namespace herald::cluster

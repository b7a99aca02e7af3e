#pragma once

#include <string>

namespace herald::kube {

struct Resource {
  std::string group;  // empty for the core group
  std::string version;
  std::string plural;
  bool namespaced = true;
  bool operator==(const Resource&) const = default;
};

// Which objects to list or watch. Empty members select everything.
struct Query {
  std::string namespace_name;
  std::string labels;  // "a=b,c in (d,e)"
  std::string fields;  // "metadata.name=x"
  bool metadata_only = false;
};

// One object, which need not exist. RBAC rules with resourceNames allow this query.
Query by_name(const std::string& namespace_name, const std::string& name);

// The URL path of a collection (empty name), an object or a subresource. Throws ApiError for a name that
// would lead elsewhere.
std::string path_of(const Resource& resource, const std::string& namespace_name, const std::string& name = {},
                    const std::string& subresource = {});

namespace resources {
inline const Resource config_maps{"", "v1", "configmaps"};
inline const Resource disruption_budgets{"policy", "v1", "poddisruptionbudgets"};
inline const Resource events{"events.k8s.io", "v1", "events"};
inline const Resource ingresses{"networking.k8s.io", "v1", "ingresses"};
inline const Resource leases{"coordination.k8s.io", "v1", "leases"};
inline const Resource namespaces{"", "v1", "namespaces", false};
inline const Resource network_policies{"networking.k8s.io", "v1", "networkpolicies"};
inline const Resource nodes{"", "v1", "nodes", false};
inline const Resource pods{"", "v1", "pods"};
inline const Resource role_bindings{"rbac.authorization.k8s.io", "v1", "rolebindings"};
inline const Resource roles{"rbac.authorization.k8s.io", "v1", "roles"};
inline const Resource secrets{"", "v1", "secrets"};
inline const Resource service_accounts{"", "v1", "serviceaccounts"};
inline const Resource services{"", "v1", "services"};
inline const Resource stateful_sets{"apps", "v1", "statefulsets"};
inline const Resource volume_claims{"", "v1", "persistentvolumeclaims"};
}  // namespace resources

}  // namespace herald::kube

#include "cluster/manifests/manifest.h"

#include "base/hash.h"

namespace herald::cluster {

Manifest make_manifest(const Context& context, Kind kind, const std::string& name, Lifetime lifetime) {
  const auto& spec = context.spec;
  Manifest manifest{kind, {{"apiVersion", info(kind).api_version()}, {"kind", info(kind).name}}};
  Json& metadata = manifest.body["metadata"];
  metadata = {{"name", name},
              {"namespace", spec.namespace_name},
              {"labels", {{label::cluster, spec.name}, {label::managed_by, "herald"}}}};
  if (lifetime == Lifetime::owned || (lifetime == Lifetime::retained && spec.deletion_policy == "Delete")) {
    metadata["ownerReferences"].push_back({{"apiVersion", kafka_cluster_api_version},
                                           {"kind", "KafkaCluster"},
                                           {"name", spec.name},
                                           {"uid", context.world.cluster->uid},
                                           {"controller", true}});
  }
  return manifest;
}

Manifest make_secret(const Context& context, const std::string& name, const StringMap& data,
                     Lifetime lifetime) {
  Manifest secret = make_manifest(context, Kind::secret, name, lifetime);
  for (const auto& [key, value] : data) secret.body["data"][key] = base64_encode(value);
  return secret;
}

const char* role_name(Role role) { return role == Role::broker ? "broker" : "controller"; }

Json pod_selector(const listeners::Spec& spec, Role role) {
  return {{label::cluster, spec.name}, {label::role, role_name(role)}};
}

}  // namespace herald::cluster

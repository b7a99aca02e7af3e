#include "cluster/world.h"

#include "base/json.h"
#include "cluster/identity.h"
#include "listeners/names.h"
#include "listeners/schema.h"

namespace herald::cluster {

const StringMap& World::secret_data(const std::string& name) const {
  static const StringMap none;
  const Secret* secret = find<Secret>(Kind::secret, name);
  return secret == nullptr ? none : secret->data;
}

std::optional<listeners::Spec> spec_in_force(const World& world) {
  const KafkaCluster& cluster = *world.cluster;
  if (!cluster.paused && cluster.problems.empty()) return cluster.spec;
  const auto record = stored_record(world);
  if (!record || record->cluster_uid != cluster.uid) return std::nullopt;
  const Json metadata = {{"name", cluster.spec.name}, {"namespace", cluster.spec.namespace_name}};
  return listeners::parse_spec(
      listeners::with_defaults({{"metadata", metadata}, {"spec", Json::parse(record->accepted_spec)}}));
}

References references(const World& world) {
  std::optional<listeners::Spec> spec;
  try {
    spec = spec_in_force(world);
  } catch (const Error&) {
    return {};  // decide() meets the same error, and reports it
  }
  References found;
  if (!spec) return found;
  const auto add = [&found](Kind kind, const std::string& name) {
    if (!name.empty()) found.objects.emplace(kind, name);
  };
  for (const auto& user : spec->users) add(Kind::secret, user.secret_name);
  for (const auto& listener : spec->listeners) {
    add(Kind::secret, listener.certificate.secret_name);
    add(Kind::secret, listener.authentication.secret_name);
    if (!listener.gateway.name.empty()) found.gateways.insert(listeners::gateway_key(*spec, listener));
  }
  if (spec->existing) {
    add(Kind::stateful_set, spec->existing->stateful_set);
    add(Kind::secret, spec->existing->admin_secret_name);
  }
  return found;
}

listeners::Facts gather_facts(const World& world, const listeners::Spec& spec,
                              const std::vector<int>& node_ids) {
  listeners::Facts facts{.cluster_domain = world.installation.cluster_domain, .gateways = world.gateways};
  if (const auto* set = spec.existing
                            ? world.find_named<StatefulSet>(Kind::stateful_set, spec.existing->stateful_set)
                            : nullptr)
    facts.pod_subdomain = set->service_name;
  for (const auto& [key, object] : world.objects) {
    if (object->terminating) continue;
    if (const auto* service = object->as<listeners::ServiceFacts>()) facts.services[key.second] = *service;
    if (const auto* route = object->as<listeners::RouteFacts>()) facts.routes[key.second] = *route;
  }
  for (const int id : node_ids) {
    const Pod* pod = world.find<Pod>(Kind::pod, listeners::pod_name(spec, id));
    if (pod != nullptr && world.nodes.contains(pod->node)) facts.nodes[id] = world.nodes.at(pod->node);
  }
  return facts;
}

}  // namespace herald::cluster

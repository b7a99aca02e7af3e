#include "cluster/existing.h"

#include "base/strings.h"
#include "kafka/client_config.h"

namespace herald::cluster {

const StatefulSet& users_stateful_set(const World& world, const listeners::Spec& spec) {
  const std::string& name = spec.existing->stateful_set;
  const auto refuse = [&name](const char* cause, const char* remedy) {
    return Error({"StatefulSet/" + name, cause, remedy});
  };
  const auto* set = world.find_named<StatefulSet>(Kind::stateful_set, name);
  if (set == nullptr)
    throw refuse("it does not exist", "create it in this namespace, or correct spec.existing.statefulSet");
  if (set->service_name.empty())
    throw refuse("it has no serviceName, so its pods have no DNS names", "give it a headless Service");
  if (set->first_ordinal != 0) throw refuse("its ordinals do not start at 0", "remove spec.ordinals");
  return *set;
}

int users_broker_count(const World& world, const listeners::Spec& spec) {
  const std::string prefix = spec.existing->stateful_set + "-";
  int count = users_stateful_set(world, spec).replicas;
  for (const auto& [key, object] : world.objects) {
    if (key.first != Kind::pod || !key.second.starts_with(prefix)) continue;
    const auto ordinal = whole_number(key.second.substr(prefix.size()));
    if (ordinal && *ordinal < listeners::first_controller_id) count = std::max(count, *ordinal + 1);
  }
  return count;
}

std::optional<AdminAccess> read_admin_access(const Context& context) {
  const auto& existing = context.spec.existing;
  if (!existing || existing->admin_port == 0) return std::nullopt;
  AdminAccess access{.port = existing->admin_port};
  const std::string& name = existing->admin_secret_name;
  if (name.empty()) return access;
  const Secret* secret = context.world.find_named<Secret>(Kind::secret, name);
  if (secret == nullptr || !secret->data.contains("client.properties")) {
    throw Error({"Secret/" + name, "it does not exist, or has no key client.properties",
                 "put the client settings for spec.existing.admin.port under that key"});
  }
  access.properties = secret->data.at("client.properties");
  access.settings = kafka::parse_client_config(access.properties, "Secret/" + name).settings;
  return access;
}

}  // namespace herald::cluster

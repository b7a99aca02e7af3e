#include "tools/plan/forecast.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.h"
#include "listeners/names.h"
#include "listeners/settings.h"
#include "tools/plan/rehearsal.h"

namespace herald::plan {
namespace {

using cluster::Decision;
using cluster::Kind;
using cluster::ObjectKey;
using Bodies = std::map<ObjectKey, Json>;

Bodies bodies_of(const Decision& decision) {
  Bodies bodies;
  for (const auto* stage : {&decision.foundations, &decision.secrets, &decision.objects}) {
    for (const auto& manifest : *stage) bodies[{manifest.kind, manifest.name()}] = manifest.body;
  }
  return bodies;
}

bool is_balancer(const Json& service) { return text_at(service, "spec", "type") == "LoadBalancer"; }

// `before` is what the present spec calls for. Both are Herald's own manifests, so neither the API server's
// defaults nor how the operator was installed show up as changes.
void compare_objects(const Snapshot& snapshot, const Bodies& before, const Bodies& after,
                     const cluster::World& end, Forecast& forecast) {
  for (const auto& [key, body] : after) {
    const ObjectChange change{cluster::info(key.first).name, key.second, is_balancer(body)};
    forecast.balancers_after += change.load_balancer ? 1 : 0;
    // What changes in a plan is listed as settings.
    const bool comparable =
        key.first != Kind::secret && key.first != Kind::config_map && before.contains(key);
    if (!snapshot.world.objects.contains(key)) {
      forecast.created.push_back(change);
    } else if (comparable && before.at(key) != body) {
      forecast.changed.push_back(change);
    }
  }
  for (const auto& [key, object] : snapshot.world.objects) {
    const bool balancer = key.first == Kind::service && is_balancer(snapshot.services.at(key.second));
    forecast.balancers_before += balancer && object->managed ? 1 : 0;
    if (!end.objects.contains(key))
      forecast.removed.push_back({cluster::info(key.first).name, key.second, balancer});
  }
}

void compare_pods(const cluster::World& world, const Decision& begun, const Decision& ended,
                  Forecast& forecast) {
  const auto& spec = world.cluster->spec;
  std::set<std::string> staying;
  for (const auto& member : begun.members) {
    const std::string pod = listeners::pod_name(spec, member.id);
    const bool exists = world.objects.contains({Kind::pod, pod});
    const bool stays = ended.plans.contains(member.id);
    if (stays) staying.insert(pod);
    if (!exists && stays && !spec.existing) forecast.created.push_back({"Pod", pod});
    if (exists && !member.outdated.empty() && !member.pod->terminating)
      forecast.restarts.push_back({member.id, pod, member.outdated});
  }
  for (const auto& [key, object] : world.objects) {
    const auto& [kind, pod] = key;
    const bool broker = pod.starts_with(listeners::broker_set_name(spec) + "-");
    const bool is_node = broker || pod.starts_with(listeners::controller_set_name(spec) + "-");
    if (kind != Kind::pod || !is_node || object->terminating || staying.contains(pod)) continue;
    forecast.removed.push_back({"Pod", pod});
    forecast.notes.push_back(
        pod + (broker ? " leaves once its replicas have been moved" : " leaves the quorum first") +
        "; its volume is kept");
  }
  for (const auto& [claim, size] : begun.claim_sizes)
    forecast.changed.push_back({cluster::info(Kind::claim).name, claim});
}

bool may_be_secret(const std::string& key) {
  const std::string name = lower_case(key);
  return name.ends_with("key") || name.starts_with('(') ||
         std::ranges::any_of(Strings{"password", "secret", "jaas", "token", "credential", "user.info"},
                             [&](const std::string& word) { return name.find(word) != std::string::npos; });
}

listeners::Properties settings_of(const listeners::Plan& plan) {
  listeners::Properties settings = listeners::server_properties(plan);
  if (!plan.jvm_options.empty()) settings["(JVM options)"] = plan.jvm_options;
  for (const auto& [listener, file] : plan.secret_settings)
    settings["(the Secret of listener " + listener + ")"] = file;
  return settings;
}

void compare_settings(const cluster::World& world, const Decision& ended, const Rehearsal& rehearsal,
                      Forecast& forecast) {
  using Value = std::optional<std::string>;
  std::map<std::tuple<std::string, Value, Value>, std::vector<int>> changes;
  for (const auto& [id, plans] : ended.plans) {
    const auto* stored = world.find<listeners::Plan>(
        Kind::config_map, listeners::plan_name(listeners::pod_name(world.cluster->spec, id)));
    if (stored == nullptr) continue;
    std::map<std::string, std::pair<Value, Value>> both;
    for (const auto& [key, value] : settings_of(*stored)) both[key].first = value;
    for (const auto& [key, value] : settings_of(plans.wanted)) both[key].second = value;
    for (const auto& [key, values] : both) {
      const auto shown = [&, secret = may_be_secret(key)](const Value& value) {
        return !value ? value : secret ? "<hidden>" : rehearsal.without_stand_ins(*value);
      };
      if (values.first != values.second)
        changes[{key, shown(values.first), shown(values.second)}].push_back(id);
    }
  }
  for (const auto& [change, nodes] : changes)
    forecast.settings.push_back({std::get<0>(change), std::get<1>(change), std::get<2>(change), nodes});
}

void compare_fields(const Json& before, const Json& after, const std::string& path, Strings& fields) {
  if (before == after) return;
  if (!before.is_object() || !after.is_object()) {
    fields.push_back(path);
    return;
  }
  Json all = before;
  all.update(after);
  for (const auto& item : all.items())
    compare_fields(at(before, item.key()), at(after, item.key()), path + "." + item.key(), fields);
}

void note_obstacles(const Decision& ended, const Rehearsal& rehearsal, Forecast& forecast) {
  if (!ended.status) return;
  for (const auto& condition : ended.status->conditions) {
    if (condition.type == "CredentialsValid" && condition.holds == false)
      forecast.notes.push_back(condition.message);
  }
  for (const Json& listener : at(ended.status->fields, "listeners")) {
    const Json& brokers = at(listener, "brokers");
    const auto pending = std::find_if(brokers.begin(), brokers.end(),
                                      [](const Json& broker) { return !broker.contains("address"); });
    if (pending == brokers.end()) continue;
    forecast.notes.push_back(rehearsal.without_stand_ins(
        fmt::format("listener '{}' lacks an address, and restarts for it are not listed: {}",
                    text_at(listener, "name"), text_at(*pending, "message"))));
  }
}

}  // namespace

Forecast forecast(const Snapshot& snapshot, const Json& live) {
  const cluster::World& world = snapshot.world;
  const cluster::KafkaCluster& wanted = *world.cluster;
  Forecast result{.cluster = wanted.spec.namespace_name + "/" + wanted.spec.name,
                  .is_new = live.is_null(),
                  .restarts_are_users = !cluster::restarts_pods(wanted.spec)};
  Bodies before;
  if (!result.is_new) {
    compare_fields(live["spec"], Json::parse(wanted.spec_json), "spec", result.fields);
    cluster::World present = world;
    present.cluster = std::make_shared<const cluster::KafkaCluster>(cluster::read_kafka_cluster(live));
    before = bodies_of(cluster::decide(present));
  }
  if (wanted.paused) {
    result.notes.push_back(
        fmt::format("the cluster is paused: nothing is done until the annotation {} is removed",
                    cluster::annotation::pause));
    return result;
  }
  result.problems = wanted.problems;
  if (!result.problems.empty()) return result;

  Rehearsal beginning(snapshot);
  const Decision begun = beginning.run();
  if (begun.foundations.empty()) {
    result.problems.push_back({.cause = begun.status.value().conditions.at(0).message});
    return result;
  }
  // A copy, as a decision points into its world.
  Rehearsal rehearsal = beginning;
  const Decision ended = rehearsal.finish();
  compare_objects(snapshot, before, bodies_of(ended), rehearsal.world(), result);
  compare_pods(world, begun, ended, result);
  compare_settings(world, ended, rehearsal, result);
  note_obstacles(ended, rehearsal, result);
  return result;
}

}  // namespace herald::plan

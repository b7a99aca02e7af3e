#include "cluster/decide.h"

#include <algorithm>

#include "cluster/existing.h"
#include "cluster/identity.h"
#include "cluster/leftovers.h"
#include "cluster/manifests/client_secrets.h"
#include "cluster/manifests/entries.h"
#include "cluster/manifests/permissions.h"
#include "cluster/manifests/workloads.h"
#include "cluster/members.h"
#include "cluster/steps/next_step.h"
#include "listeners/names.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

using namespace std::chrono_literals;

Context open_context(const World& world, listeners::Spec spec) {
  if (spec.existing) spec.brokers.replicas = users_broker_count(world, spec);
  Record record = open_record(world, spec);
  if (world.done) note_done(*world.done, record);
  listeners::Facts facts = gather_facts(world, spec, node_ids(spec, record));
  listeners::Addresses addresses = listeners::derive(spec, facts, record.brokers);
  return {world, std::move(spec), std::move(record), std::move(facts), std::move(addresses)};
}

void append(Manifests& all, Manifests more) { std::ranges::move(more, std::back_inserter(all)); }

// The earliest end among each listener's certificates, and that of each authority.
void note_expiries(const Context& context, const Keyring& keyring, std::map<std::string, Moment>& expiries) {
  for (const auto& listener : context.spec.listeners) {
    if (const auto expiry = keyring.expiry(listeners::keystore_file(listener.name))) {
      Moment& earliest = expiries.try_emplace(listener.name, *expiry).first->second;
      earliest = std::min(earliest, *expiry);
    }
  }
}

// Most of a first plan depends on where the pod lands, and no sidecar runs before that.
bool needs_plan(const Context& context, int id) {
  const Pod* pod = context.pod(id);
  return !context.stored_files(id).empty() || context.stored_plan(id) != nullptr ||
         (pod != nullptr && !pod->node.empty());
}

void add_plans(const Context& context, const std::map<int, StringMap>& files, Decision& decision) {
  const auto* restart = decision.verdict.step ? std::get_if<Restart>(&*decision.verdict.step) : nullptr;
  for (const int id : node_ids(context.spec, context.record)) {
    if (!needs_plan(context, id)) continue;
    const auto& [wanted, current] = decision.plans.at(id);
    const listeners::Plan& plan =
        restart != nullptr && restart->id == id && wanted.waiting.empty() ? wanted : current;
    const std::string name = listeners::plan_name(listeners::pod_name(context.spec, id));
    decision.secrets.push_back(make_secret(context, name, files.at(id)));
    Manifest& map = decision.objects.emplace_back(make_manifest(context, Kind::config_map, name));
    map.body["data"][listeners::plan_key] = listeners::write_plan(plan);
    if (plan.waiting.empty())
      map.body["data"][listeners::properties_key] =
          listeners::write_properties(listeners::server_properties(plan));
  }
}

void add_manifests(const Context& context, const Authorities& authorities, const Supplied& supplied,
                   Decision& decision) {
  const auto& spec = context.spec;
  decision.foundations = {
      make_secret(context, identity_secret_name(spec), identity_secret_data(context.record),
                  spec.existing ? Lifetime::retained : Lifetime::forever),
      make_secret(context, authorities_secret_name(spec), write_authorities(authorities),
                  Lifetime::retained)};
  if (!supplied.accepted.empty())
    decision.secrets.push_back(make_secret(context, accepted_secret_name(spec), supplied.accepted));
  for (Manifest& manifest : sidecar_permissions(context)) {
    // The API server refuses to bind a Role that does not exist yet.
    (manifest.kind == Kind::role_binding ? decision.objects : decision.secrets)
        .push_back(std::move(manifest));
  }
  if (!spec.existing) append(decision.objects, workload_manifests(context));
  for (const auto& listener : spec.listeners) append(decision.objects, entry_manifests(context, listener));
  append(decision.objects, client_secrets(context, authorities, supplied));
  if (spec.network_policy && !spec.existing) decision.objects.push_back(network_policy(context));

  std::set<ObjectKey> wanted;
  for (const auto* stage : {&decision.foundations, &decision.secrets, &decision.objects}) {
    for (const Manifest& manifest : *stage) wanted.emplace(manifest.kind, manifest.name());
  }
  decision.removals = leftovers(context, decision.members, wanted);
  if (!spec.existing) decision.claim_sizes = claims_to_grow(context);
}

void schedule_survey(const Context& context, const Supplied& supplied, const Json& stored_status,
                     bool view_is_current, Decision& decision) {
  const World& world = context.world;
  const auto& members = decision.members;
  const Verdict& verdict = decision.verdict;
  const bool any_started = std::ranges::any_of(members, &Member::started);
  const bool coming_up = std::ranges::any_of(members, [&](const Member& member) {
    return member.started() && (!member.routed(world.now) || (member.broker && can_ask_kafka(context.spec) &&
                                                              broker_view(world, member) == nullptr));
  });
  // A restart that is left to the user may be days away.
  const bool at_rest = (verdict.idle() || !restarts_pods(context.spec)) && !coming_up;
  Needs needs = verdict.needs;
  needs.reachability |= at_rest;
  decision.survey = make_survey_request(context, members, needs);
  if (context.spec.existing) use_admin_access(supplied.admin, *decision.survey);

  const bool new_spec =
      value_at<std::int64_t>(stored_status, "observedGeneration") != world.cluster->generation;
  decision.survey_is_due = verdict.survey || !world.view || world.view->pods != decision.survey->pods ||
                           (needs.reachability && !world.view->needs.reachability) ||
                           (new_spec && !view_is_current);
  const auto shortest_life =
      std::chrono::seconds(std::min(context.spec.certificate_seconds, context.spec.authority_seconds));
  const auto at_leisure = std::min(decision.patience, shortest_life / 12);
  const bool any_outdated =
      std::ranges::any_of(members, [](const Member& member) { return !member.outdated.empty(); });
  const auto left = context.record.created + wait_for_first_addresses - world.now;
  if (at_rest && left < 0s) {
    decision.patience = at_leisure;
  } else if (!any_started && !any_outdated && !verdict.step && world.failures.empty()) {
    // There is no Kafka to ask. Watches bring all news but the end of the wait for first addresses.
    decision.patience = left >= 0s ? std::clamp(left, 2s, 10s) : at_leisure;
  } else {
    decision.patience = !any_started || verdict.blocked ? 2s : 1s;
  }
}

Decision decide_for(const World& world, listeners::Spec spec) {
  Context context = open_context(world, std::move(spec));
  Decision decision;
  Supplied supplied = check_supplied(context);
  activate_listeners(context);
  const Authorities authorities = keep_authorities(context, supplied.problems);
  decision.plans = make_plans(context, supplied);

  decision.expiries = supplied.expiries;
  for (const auto& [name, authority] : authorities)
    decision.expiries["authority/" + name] = authority.current.expires;
  std::map<int, StringMap> files;
  for (const auto& [id, plans] : decision.plans) {
    const Keyring keyring =
        needs_plan(context, id) ? node_files(context, authorities, supplied, plans) : Keyring(StringMap{});
    note_expiries(context, keyring, decision.expiries);
    files[id] = keyring.data();
  }
  decision.members = assess_members(context, decision.plans, files);
  publish_listeners(context, decision.members);

  const bool view_is_current =
      world.view && world.view_is_recent && world.view->pods == digest_pods(decision.members);
  if (!world.cluster->paused) {
    const Situation situation{context.spec,
                              decision.members,
                              supplied.passwords,
                              view_is_current ? world.view.get() : nullptr,
                              world.now,
                              world.failures,
                              context.spec.existing && users_stateful_set(world, context.spec).rolling};
    decision.verdict = next_step(situation, context.record);
  }

  add_plans(context, files, decision);
  add_manifests(context, authorities, supplied, decision);
  const Json stored_status = Json::parse(world.cluster->status_json);
  schedule_survey(context, supplied, stored_status, view_is_current, decision);
  if (world.view || decision.survey->targets.empty()) {
    decision.status = make_status(context, stored_status, decision.members, decision.plans, decision.verdict,
                                  supplied.problems);
    // Otherwise the status would wait for a survey that is a minute away.
    decision.survey_is_due |=
        std::ranges::count(decision.status->conditions, "Checking", &Condition::reason) != 0;
  }
  return decision;
}

}  // namespace

Decision decide(const World& world) {
  const KafkaCluster& cluster = *world.cluster;
  try {
    if (auto spec = spec_in_force(world)) return decide_for(world, std::move(*spec));
    if (cluster.problems.empty())
      return {.status = held_status(cluster, "Paused", "it was paused before it was created")};
    return {.status = held_status(cluster, "InvalidSpec", describe(cluster.problems))};
  } catch (const Error& error) {
    return {.status = held_status(cluster, "Held", error.what())};
  }
}

}  // namespace herald::cluster

#include "cluster/status.h"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/manifests/client_secrets.h"
#include "cluster/steps/metadata_version.h"
#include "cluster/steps/next_step.h"
#include "cluster/survey_request.h"
#include "listeners/names.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

// The first thing found that keeps a cluster from being ready.
struct Obstacle {
  StepText first;
  void note(const char* reason, const std::string& message) {
    if (first.reason.empty()) first = {reason, message};
  }
};

// What the running broker advertises, or null. Where Kafka cannot be asked, its sidecar's word must do.
const StringMap* advertisements(const Context& context, const Member& member) {
  if (!can_ask_kafka(context.spec))
    return member.started() && member.ready() ? &member.pod->report->advertised : nullptr;
  const BrokerView* view = broker_view(context.world, member);
  return view == nullptr ? nullptr : &view->advertised;
}

std::string advertised_by(const Context& context, const Member& member, const std::string& listener) {
  const StringMap* all = advertisements(context, member);
  return all == nullptr ? "" : lookup(*all, listeners::kafka_listener_name(listener));
}

bool has_routed_broker(const Context& context, const std::vector<Member>& members) {
  return std::ranges::any_of(
      members, [&](const Member& member) { return member.broker && member.routed(context.world.now); });
}

std::string why_not_up(const Context& context, const Member& member) {
  const std::string pod = "Pod/" + listeners::pod_name(context.spec, member.id);
  if (member.pod == nullptr)
    return pod + (context.spec.existing ? " does not exist, or lacks the sidecar that `herald inject` adds"
                                        : " does not exist yet");
  if (member.pod->terminating) return pod + " is stopping";
  if (!member.pod->trouble.empty()) return pod + ": " + member.pod->trouble;
  if (!member.waiting.empty() && !member.started()) return pod + " is waiting: " + member.waiting;
  return pod + (member.ready() ? " has not answered the operator" : " is starting");
}

Json broker_entry(const Context& context, const Member& member, const listeners::Plan& wanted,
                  const std::string& listener, Obstacle& obstacle) {
  const auto& derived = context.addresses.at(listener).brokers.at(member.id);
  const bool active = wanted.addresses.contains(listener);
  const auto endpoint =
      active ? wanted.addresses.at(listener).endpoint : derived.endpoint.value_or(listeners::Endpoint{});
  const std::string address = endpoint.host.empty() ? "" : to_string(endpoint);
  const std::string advertised = advertised_by(context, member, listener);

  std::string state = "Pending";
  std::string message = derived.waiting;
  if (!active || address.empty()) {
    if (!message.empty())
      obstacle.note("ListenerPending", fmt::format("listener '{}': {}", listener, message));
    if (message.empty()) message = "waiting for the other brokers' addresses";
  } else if (advertised == address) {
    state = "Advertised";
    if (!message.empty()) message += "; keeping the last address";
  } else if (member.started() && member.outdated.empty() && !member.pod->report->misfit.empty()) {
    message = member.pod->report->misfit;
  } else if (advertisements(context, member) != nullptr) {
    state = "RestartRequired";
    message = "Kafka takes a new address only when it starts";
    obstacle.note("RestartRequired", fmt::format("broker {} does not advertise {} yet", member.id, address));
  } else {
    message = why_not_up(context, member);
    obstacle.note(member.waiting.empty() || member.started() ? "NodeNotReady" : "ListenerPending", message);
  }

  Json entry = {{"id", member.id}, {"pod", listeners::pod_name(context.spec, member.id)}, {"state", state}};
  for (const auto& [key, value] : StringMap{{"address", address},
                                            {"advertised", advertised},
                                            {"source", derived.source},
                                            {"message", message}}) {
    if (!value.empty()) entry[key] = value;
  }
  if (state == "Advertised" && context.world.view) {
    const auto& tried = lookup(context.world.view->reachability, {member.id, listener});
    if (tried.address == address)
      entry.update(
          {{"reachable", tried.reached}, {"reachability", "from inside the cluster: " + tried.detail}});
  }
  return entry;
}

Json listener_entry(const Context& context, const listeners::Listener& listener,
                    const std::vector<Member>& members, const std::map<int, NodePlans>& plans,
                    Obstacle& obstacle) {
  Json entry = {{"name", listener.name},
                {"type", listener.type},
                {"protocol", listeners::security_protocol(listener)},
                {"brokers", Json::array()}};
  for (const Member& member : members) {
    if (member.broker)
      entry["brokers"].push_back(
          broker_entry(context, member, plans.at(member.id).wanted, listener.name, obstacle));
  }
  const std::string& waiting = context.addresses.at(listener.name).bootstrap_waiting;
  if (!waiting.empty()) entry["message"] = waiting;
  if (const std::string servers = bootstrap_servers(context.record, listener.name); !servers.empty()) {
    entry["bootstrapServers"] = servers;
  } else {
    obstacle.note("ListenerPending",
                  fmt::format("listener '{}': {}", listener.name,
                              waiting.empty() ? "not every broker advertises it yet" : waiting));
  }
  return entry;
}

const Json& stored_condition(const Json& status, const std::string& type) {
  for (const Json& condition : at(status, "conditions")) {
    if (text_at(condition, "type") == type) return condition;
  }
  return at(status, "no such field");
}

Condition progressing(const Context& context, const Json& stored, const Verdict& verdict,
                      const Obstacle& obstacle, const std::vector<Member>& members) {
  const KafkaCluster& cluster = *context.world.cluster;
  if (cluster.paused)
    return {"Progressing", false, "Paused",
            fmt::format("remove the annotation {} to go on", annotation::pause)};
  const Json& before = stored_condition(stored, "Progressing");
  // Between two surveys there is nothing new to say.
  if (verdict.survey && !verdict.step && text_at(before, "status") == "True") {
    return {"Progressing", true, text_at(before, "reason"), text_at(before, "message")};
  }
  if (!verdict.waiting.reason.empty())
    return {"Progressing", true, verdict.waiting.reason, verdict.waiting.message};
  if (!obstacle.first.reason.empty())
    return {"Progressing", true, obstacle.first.reason, obstacle.first.message};
  // Some of a spec is compared with Kafka only by a survey, so a new one is not done before that.
  const bool unseen = value_at<std::int64_t>(before, "observedGeneration") != cluster.generation ||
                      text_at(before, "status") == "True";
  if (verdict.survey || (unseen && !context.world.view_is_recent))
    return {"Progressing", true, "Checking", "asking Kafka"};
  for (const Member& member : members) {
    if (member.reloading) {
      return {"Progressing", true, "ReloadingCertificates",
              fmt::format("broker {} is reloading its certificates", member.id)};
    }
  }
  return {"Progressing", false, "UpToDate", ""};
}

Condition internal_topics(const Context& context, const ClusterView& cluster) {
  Strings thin;
  for (const auto& [topic, replicas] : cluster.internal_replicas) {
    if (replicas < std::min(3, context.record.brokers)) thin.push_back(topic);
  }
  if (thin.empty()) return {"InternalTopicsReplicated", true, "Replicated", ""};
  return {"InternalTopicsReplicated", false, "TooFewReplicas",
          some_of(thin) +
              ": fewer replicas than this many brokers allow; add some with kafka-reassign-partitions.sh"};
}

// What only a survey tells is kept from the stored status while Kafka does not answer.
void add_surveyed(const Context& context, const Json& stored, Status& status) {
  const View* view = context.world.view.get();
  if (view != nullptr && view->cluster) {
    status.fields["metadataVersion"] = metadata_version_name(view->cluster->metadata_level);
    status.conditions.push_back(internal_topics(context, *view->cluster));
  } else if (stored.contains("metadataVersion")) {
    status.fields["metadataVersion"] = stored["metadataVersion"];
  }
  const int brokers = context.spec.brokers.replicas;
  for (int id = brokers; id < context.record.brokers; ++id) status.fields["drain"]["brokers"].push_back(id);
  if (brokers < context.record.brokers && view != nullptr && view->cluster && view->cluster->partitions) {
    status.fields["drain"]["replicasLeft"] = replicas_to_move(*view->cluster->partitions, brokers);
  }
}

}  // namespace

void publish_listeners(Context& context, const std::vector<Member>& members) {
  for (auto& [name, active] : context.record.listeners) {
    const std::string& listener = name;
    const auto serves = [&](const Member& member) {
      if (!member.broker) return true;
      // Its certificate must have the bootstrap address by the time that clients are told it.
      if (!advertised_by(context, member, listener).empty()) return !member.reloading;
      // A new broker that waits for its address will not start without the listener.
      return !member.joined && !member.started() && member.waiting.starts_with("listener ");
    };

    active.published |= !active.bootstrap.empty() && std::ranges::all_of(members, serves) &&
                        has_routed_broker(context, members);
  }
}

Status make_status(const Context& context, const Json& stored, const std::vector<Member>& members,
                   const std::map<int, NodePlans>& plans, const Verdict& verdict,
                   std::vector<Problem> credential_problems) {
  const auto& spec = context.spec;
  const KafkaCluster& cluster = *context.world.cluster;
  Obstacle obstacle;
  if (!cluster.problems.empty())
    obstacle.note("InvalidSpec", "the last accepted spec stays in force; see the condition Accepted");

  Status status;
  status.fields = {{"clusterId", context.record.cluster_id},
                   {"replicas", context.record.brokers},
                   {"selector", fmt::format("{}={},{}=broker", label::cluster, spec.name, label::role)},
                   {"readyBrokers", std::ranges::count_if(members, [](const Member& member) {
                      return member.broker && member.ready();
                    })}};
  for (const Member& member : members) {
    // A pod of the user's that cannot be seen is the cause of its pending addresses.
    if (member.pod == nullptr ? spec.existing.has_value() : member.pod->failing)
      obstacle.note("NodeNotReady", why_not_up(context, member));
    if (member.started() && !member.pod->report->misfit.empty())
      obstacle.note("ListenerRefused", fmt::format("broker {}: {}", member.id, member.pod->report->misfit));
  }
  for (const auto& listener : spec.listeners)
    status.fields["listeners"].push_back(listener_entry(context, listener, members, plans, obstacle));
  for (const Member& member : members) {
    const std::string pod = listeners::pod_name(spec, member.id);
    if (!member.ready()) obstacle.note("NodeNotReady", why_not_up(context, member));
    if (member.controller)
      status.fields["controllers"].push_back(
          {{"id", member.id}, {"pod", pod}, {"state", member.ready() ? "Voter" : "Pending"}});
    if (member.ready() && member.pod->report && !member.pod->report->problem.empty()) {
      credential_problems.push_back({"Pod/" + pod, member.pod->report->problem, "see the pod's log"});
    }
  }

  if (!members.empty() && !has_routed_broker(context, members))
    obstacle.note("NodeNotReady", "waiting for the Services to lead to a broker");

  const bool ready = obstacle.first.reason.empty();
  status.conditions = {{"Ready", ready, ready ? "Advertised" : obstacle.first.reason, obstacle.first.message},
                       progressing(context, stored, verdict, obstacle, members),
                       {"Accepted", cluster.problems.empty(),
                        cluster.problems.empty() ? "Accepted" : "InvalidSpec", describe(cluster.problems)},
                       {"CredentialsValid", credential_problems.empty(),
                        credential_problems.empty() ? "Valid" : "Refused", describe(credential_problems)}};
  if (!can_ask_kafka(spec)) {
    status.conditions.front() = {"Ready", std::nullopt, "NoAdminAccess",
                                 "addresses are those that Kafka was started with; set spec.existing.admin, "
                                 "so that Herald can ask it"};
  }
  if (spec.existing) {
    status.fields.erase("clusterId");
  } else {
    add_surveyed(context, stored, status);
  }
  return status;
}

Status held_status(const KafkaCluster& cluster, const std::string& reason, const std::string& message) {
  Status status{.conditions = {{"Ready", false, reason, message},
                               {"Progressing", false, reason, message},
                               {"Accepted", false, reason, message}}};
  if (const Json stored = Json::parse(cluster.status_json); stored.is_object()) status.fields = stored;
  return status;
}

Json finish_status(Status status, const KafkaCluster& cluster, const std::vector<Problem>& failures,
                   Moment now) {
  constexpr std::size_t longest_message = 4000;
  const Json stored = Json::parse(cluster.status_json);
  Json conditions;
  for (Condition& condition : status.conditions) {
    if (!failures.empty() && (condition.type == "Accepted" || condition.type == "Progressing")) {
      condition = {condition.type, condition.type == "Progressing", "WriteRefused", describe(failures)};
    }
    const char* verdict = condition.holds ? (*condition.holds ? "True" : "False") : "Unknown";
    const Json& before = stored_condition(stored, condition.type);
    conditions.push_back(
        {{"type", condition.type},
         {"status", verdict},
         {"reason", condition.reason},
         {"message", condition.message.substr(0, longest_message)},
         {"observedGeneration", cluster.generation},
         {"lastTransitionTime",
          text_at(before, "status") == verdict ? text_at(before, "lastTransitionTime") : format_time(now)}});
  }
  status.fields["conditions"] = conditions;
  status.fields["observedGeneration"] = cluster.generation;
  return std::move(status.fields);
}

}  // namespace herald::cluster

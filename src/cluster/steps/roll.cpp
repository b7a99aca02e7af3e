#include <fmt/format.h>

#include <algorithm>

#include "cluster/steps/next_step.h"
#include "cluster/steps/safety.h"

namespace herald::cluster {
namespace {

// Kafka gives up on registering after this long, so by then a bad spec has shown itself.
constexpr std::chrono::seconds trial_period{60};
constexpr std::chrono::seconds longest_wait_for_address{120};

std::string name_of(const Member& member) {
  return fmt::format("{} {}", member.broker ? "broker" : "controller", member.id);
}

std::string why_unready(const Member& member) {
  std::string cause = member.waiting;
  if (cause.empty() && member.pod != nullptr) cause = member.pod->trouble;
  return name_of(member) + " is not ready" + (cause.empty() ? "" : ": " + cause);
}

bool is_stuck_on_spec(const Member& member) {
  return member.pod != nullptr && member.pod->failing && member.outdated.empty() && !member.proven;
}

bool wants_restart(const Member& member) {
  return member.pod != nullptr && !member.pod->terminating && !member.outdated.empty();
}

bool is_long_unready(const Member& member, Moment now) {
  return !member.ready() && now - std::max(member.pod->created, member.pod->ready_changed) > trial_period;
}

// A broker that runs and does not answer may be recovering its logs, which a restart would only begin again.
bool is_not_serving(const Member& member, Moment now) {
  if (member.ready()) return false;
  if (!member.started()) return true;
  return !member.broker && is_long_unready(member, now);
}

// Whether it has been given what it has not run before, and has not shown yet that this works.
bool is_trying_spec(const Member& member, Moment now) {
  if (is_stuck_on_spec(member)) return true;
  if (!member.joined || member.proven) return false;
  return !member.started() || !member.outdated.empty() || now - member.pod->created < trial_period;
}

// The node whose trial of the spec this one must wait for, or null. One that merely crashed comes back by
// itself on what has worked, and is not given what may not.
const Member* trial_to_await(const Situation& situation, const Record& record, const Member& member) {
  if (!member.proven) return nullptr;
  for (const Member& other : situation.members) {
    if (other.id == member.id) continue;
    if (is_trying_spec(other, situation.now)) return &other;
    // It has its new plan already. But it may in turn be waiting for this one, so not for ever.
    const bool about_to_try = other.pod != nullptr && other.pod->uid == record.turn.pod_uid;
    if (about_to_try && (other.pod->terminating || !is_long_unready(member, situation.now))) return &other;
  }
  return nullptr;
}

Verdict begin_turn(const Situation& situation, Record& record, const Member& member,
                   std::string warning = {}) {
  record.turn = {.id = member.id, .pod_uid = member.pod->uid};
  if (situation.view != nullptr) {
    for (const auto& [key, reachability] : situation.view->reachability) {
      if (key.first == member.id && reachability.reached) record.turn.reachable.push_back(key.second);
    }
  }
  return {.step = Restart{member.id, member.pod->uid, member.outdated, std::move(warning)}};
}

// Whether clients can get to a restarted broker again. Balancers take their time to register a new pod.
Verdict await_addresses(const Situation& situation, const Turn& turn, const Member& member) {
  const auto ready_for = situation.now - member.pod->ready_changed;
  for (const auto& listener : situation.spec.listeners) {
    if (listener.settle_seconds != 0 && ready_for <= std::chrono::seconds(listener.settle_seconds)) {
      return wait_for("Settling", fmt::format("giving listener '{}' {} s to settle on {}", listener.name,
                                              listener.settle_seconds, name_of(member)));
    }
  }
  if (ready_for > longest_wait_for_address) return {};
  for (const auto& listener : turn.reachable) {
    const auto found = situation.view->reachability.find({member.id, listener});
    if (found != situation.view->reachability.end() && !found->second.reached) {
      return wait_for("Settling", fmt::format("waiting for {} to lead to {} again", found->second.address,
                                              name_of(member)));
    }
  }
  return {};
}

// Ends the turn once the node is back, in sync, reachable and leading its partitions.
Verdict finish_turn(const Situation& situation, Record& record, const Member& member) {
  if (!member.ready()) {
    const bool stuck = !member.waiting.empty() || (member.pod != nullptr && !member.pod->trouble.empty());
    return stuck ? blocked_by("NodeNotReady", why_unready(member))
                 : wait_for("Restarting", why_unready(member));
  }
  if (member.broker) {
    const Needs needs{.partitions = true, .reachability = !record.turn.reachable.empty()};
    if (auto verdict = require_cluster_view(situation, needs)) return *verdict;
    if (Verdict verdict = await_addresses(situation, record.turn, member); !verdict.idle()) {
      verdict.needs = needs;
      return verdict;
    }
    ElectLeaders election;
    for (const auto& topic : situation.view->cluster->partitions->topics) {
      for (const auto& partition : topic.partitions) {
        if (!partition.replicas.empty() && partition.replicas.front() == member.id &&
            partition.leader != member.id) {
          election.partitions.push_back({topic.name, partition.index});
        }
      }
    }
    if (!election.partitions.empty()) return {.step = std::move(election), .needs = needs};
  }
  record.turn = {};
  return {};
}

// Those that are unready go first, as they cost least. The active controller goes after every other voter.
const Member& choose_next(const Situation& situation, const Record& record,
                          const std::vector<const Member*>& outdated) {
  const int leader =
      situation.view != nullptr && situation.view->quorum ? situation.view->quorum->leader : -1;
  return **std::ranges::min_element(outdated, {}, [&](const Member* member) {
    return std::tuple(member->ready(), member->id != record.turn.id, member->broker, member->id == leader,
                      member->id);
  });
}

Verdict restart_if_safe(const Situation& situation, Record& record, const Member& member) {
  Strings warnings;
  const Needs needs = member.broker ? Needs{.partitions = true, .judged = member.id} : Needs{};
  const auto hold = [&](const char* reason, const std::string& cause) {
    return blocked_by(
        reason, fmt::format("{} must restart ({}), but {}", name_of(member), member.outdated, cause), needs);
  };
  if (auto verdict = member.broker ? require_cluster_view(situation, needs) : require_quorum_view(situation))
    return *verdict;
  const View& view = *situation.view;

  if (member.broker) {
    if (!member.ready() && !view.brokers.contains(member.id))
      return hold("Recovering", "it is starting or recovering its logs");
    const PartitionRisk risk = risk_of_stopping(*view.cluster->partitions, member.id, situation.absent());
    if (!risk.blocking.empty()) {
      return hold("ReplicasOutOfSync",
                  "these partitions would have too few replicas in sync: " + some_of(risk.blocking));
    }
    if (!risk.unprotected.empty()) {
      warnings.push_back("these partitions have too few replicas to take writes meanwhile: " +
                         some_of(risk.unprotected));
    }
  }
  if (is_voter(*view.quorum, member.id)) {
    const auto voters = std::ssize(view.quorum->voters);
    const Strings lagging = lagging_voters(*view.quorum, member.id, situation.absent());
    if (voters <= 2 && lagging.empty()) {
      warnings.push_back(fmt::format("a quorum of {} is unavailable meanwhile", voters));
    } else if (voters - 1 - std::ssize(lagging) <= voters / 2) {
      return hold("QuorumAtRisk",
                  "the quorum would lose its majority, as these voters lag: " + some_of(lagging));
    }
  }
  for (const Member& other : situation.members) {
    // An unready node takes nothing from the others by going, or two such would wait for each other.
    if (member.ready() && other.joined && other.broker == member.broker && !other.ready()) {
      return hold("NodeNotReady", why_unready(other));
    }
  }
  return begin_turn(situation, record, member, fmt::format("{}", fmt::join(warnings, "; ")));
}

}  // namespace

Verdict replace_broken(const Situation& situation, Record& record) {
  for (const Member& member : situation.members) {
    if (!wants_restart(member) || !is_not_serving(member, situation.now)) continue;
    if (trial_to_await(situation, record, member) != nullptr) continue;
    if (member.joined) return begin_turn(situation, record, member);
    return {.step = Restart{member.id, member.pod->uid, member.outdated, ""}};
  }
  return {};
}

Verdict roll(const Situation& situation, Record& record) {
  if (const Member* member = situation.member(record.turn.id); member == nullptr) {
    record.turn = {};
  } else if (!wants_restart(*member) || (member->ready() && member->pod->uid != record.turn.pod_uid)) {
    if (Verdict verdict = finish_turn(situation, record, *member); !verdict.idle()) return verdict;
  }

  std::vector<const Member*> outdated;
  for (const Member& member : situation.members) {
    if (wants_restart(member)) outdated.push_back(&member);
  }
  if (outdated.empty()) return {};
  if (const auto stuck = std::ranges::find_if(situation.members, is_stuck_on_spec);
      stuck != situation.members.end()) {
    return blocked_by("NodeNotReady", why_unready(*stuck));
  }
  const Member& next = choose_next(situation, record, outdated);
  if (const Member* trying = trial_to_await(situation, record, next))
    return wait_for("Restarting", why_unready(trying->ready() ? next : *trying));
  return restart_if_safe(situation, record, next);
}

}  // namespace herald::cluster

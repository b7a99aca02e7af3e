#include <fmt/core.h>

#include "cluster/steps/next_step.h"

namespace herald::cluster {
namespace {

// What a roll of the user's pods must wait for, beyond what any roll does.
std::optional<Verdict> objection_to_roll(const Situation& situation, const Record& record) {
  if (situation.users_roll) return wait_for("Restarting", "Kubernetes is rolling the StatefulSet");
  for (const Member& member : situation.members) {
    if (member.id == record.turn.id && !member.ready()) continue;
    if (!member.started())
      return wait_for("NodeNotReady", fmt::format("broker {} has not started with the sidecar", member.id));
    // The next broker would lose the same listener.
    if (member.outdated.empty() && !member.pod->report->misfit.empty())
      return blocked_by("ListenerRefused",
                        fmt::format("broker {}: {}", member.id, member.pod->report->misfit));
    // Kafka answers only under its own id. With a wrong one, another broker's partitions would be checked.
    if (member.ready() && situation.view != nullptr && !situation.view->brokers.contains(member.id)) {
      return blocked_by("CannotCheck",
                        fmt::format("broker {} does not answer under that id; check spec.existing.admin and "
                                    "nodeIdOffset",
                                    member.id));
    }
  }
  return std::nullopt;
}

}  // namespace

Verdict roll_users_pods(const Situation& situation, Record& record) {
  Strings outdated;
  for (const Member& member : situation.members) {
    if (!member.outdated.empty())
      outdated.push_back(fmt::format("broker {} ({})", member.id, member.outdated));
  }
  if (!situation.spec.existing->restart_pods) {
    record.turn = {};
    if (outdated.empty()) return {};
    return blocked_by("RestartRequired", "restart these, one at a time: " + some_of(outdated));
  }
  if (outdated.empty()) return roll(situation, record);
  if (Verdict verdict = replace_broken(situation, record); verdict.step) return verdict;
  if (auto verdict = objection_to_roll(situation, record)) return *verdict;
  return roll(situation, record);
}

}  // namespace herald::cluster

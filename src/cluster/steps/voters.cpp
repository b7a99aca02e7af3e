#include <fmt/format.h>

#include <algorithm>

#include "cluster/steps/next_step.h"
#include "cluster/steps/safety.h"

namespace herald::cluster {
namespace {

Verdict remove_voter(const Situation& situation, const kafka::QuorumReplica& voter) {
  const kafka::Quorum& quorum = *situation.view->quorum;
  const auto remaining = std::ssize(quorum.voters) - 1;
  const Strings lagging = lagging_voters(quorum, voter.id, situation.absent());
  if (remaining - std::ssize(lagging) > remaining / 2)
    return {.step = RemoveVoter{voter.id, voter.directory_id}};
  return blocked_by("QuorumAtRisk",
                    fmt::format("voter {} must leave, but the rest would have no majority, as these lag: {}",
                                voter.id, some_of(lagging)));
}

// A node that follows the quorum without a vote is new, or has lost its disk and with it the right to its old
// vote.
Verdict give_vote(const Situation& situation, const Member& member) {
  const kafka::Quorum& quorum = *situation.view->quorum;
  const auto voter = std::ranges::find(quorum.voters, member.id, &kafka::QuorumReplica::id);
  if (voter != quorum.voters.end() && is_caught_up(quorum, *voter)) return {};
  const auto observer = std::ranges::find_if(quorum.observers, [&](const kafka::QuorumReplica& candidate) {
    return candidate.id == member.id && is_caught_up(quorum, candidate);
  });
  if (observer == quorum.observers.end() || situation.absent().contains(member.id)) {
    if (voter != quorum.voters.end()) return {};
    return wait_for("AddingVoter", fmt::format("waiting for node {} to catch up with the quorum", member.id));
  }
  if (voter != quorum.voters.end()) return remove_voter(situation, *voter);
  return {.step = AddVoter{member.id, observer->directory_id, member.host}};
}

}  // namespace

Verdict keep_voters(const Situation& situation, Record& record) {
  const auto& spec = situation.spec;
  const bool shrinking = record.controllers > spec.controllers.replicas;
  if (!shrinking && (situation.view == nullptr || !situation.view->quorum)) return {};
  if (auto verdict = require_quorum_view(situation)) return *verdict;
  const kafka::Quorum& quorum = *situation.view->quorum;

  const int first_id = spec.combined ? 0 : listeners::first_controller_id;
  Verdict waiting;
  for (const Member& member : situation.members) {
    if (!member.controller || member.id >= first_id + spec.controllers.replicas) continue;
    Verdict verdict = give_vote(situation, member);
    if (verdict.step) return verdict;
    if (waiting.idle()) waiting = verdict;
  }
  if (!shrinking || !waiting.idle()) return waiting;

  // One that lags goes out of turn: it adds nothing, and the others may be unable to leave before it.
  for (const auto& voter : quorum.voters) {
    if (voter.id >= first_id + spec.controllers.replicas && !is_caught_up(quorum, voter))
      return remove_voter(situation, voter);
  }
  // The vote goes first and the pod after it, so that the quorum never counts on a node that is gone.
  const int last = first_id + record.controllers - 1;
  const auto voter = std::ranges::find(quorum.voters, last, &kafka::QuorumReplica::id);
  if (voter != quorum.voters.end()) return remove_voter(situation, *voter);
  --record.controllers;
  return wait_for("Stopping", fmt::format("stopping controller {}", last));
}

}  // namespace herald::cluster

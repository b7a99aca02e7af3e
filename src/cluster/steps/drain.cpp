#include <fmt/format.h>

#include <algorithm>

#include "base/strings.h"
#include "cluster/steps/metadata_version.h"
#include "cluster/steps/moves.h"
#include "cluster/steps/next_step.h"

namespace herald::cluster {
namespace {

// Bounds the record, and what a cancelled scale-down throws away.
constexpr std::size_t moves_at_a_time = 200;
constexpr Needs drain_needs{.partitions = true};

// What needs more brokers than would remain.
Strings too_widely_replicated(const listeners::Spec& spec, const Record& record,
                              const PartitionsView& partitions) {
  const int brokers = spec.brokers.replicas;
  Strings names;
  for (const auto& topic : partitions.topics) {
    const bool too_wide = std::ranges::any_of(topic.partitions, [&](const kafka::Partition& partition) {
      return std::ssize(partition.replicas) > brokers &&
             !partitions.moving.contains({topic.name, partition.index});
    });
    if (too_wide) names.push_back("topic " + topic.name);
  }
  // Without these Kafka could create neither its own topics nor a client's.
  for (const std::string key : {"default.replication.factor", "offsets.topic.replication.factor",
                                "transaction.state.log.replication.factor"}) {
    const auto configured = spec.config.find(key);
    const int factor = configured == spec.config.end()
                           ? record.replication_factor
                           : whole_number(trimmed(configured->second)).value_or(0);
    if (factor > brokers) names.push_back("setting " + key);
  }
  return names;
}

// Sees the recorded moves to their end, and cancels those that the spec no longer calls for.
Verdict follow_moves(const Situation& situation, const Record& record) {
  const int brokers = situation.spec.brokers.replicas;
  const PartitionsView& partitions = *situation.view->cluster->partitions;
  const auto leaves = [&](int id) { return id >= brokers; };
  EndMoves end{.moves = record.moves};
  bool needless = false;
  for (const Move& move : record.moves) {
    if (!partitions.moving.contains({move.topic, move.partition})) continue;
    end.cancel.push_back({move.topic, move.partition});
    needless |= std::ranges::none_of(move.from, leaves) || std::ranges::any_of(move.to, leaves);
  }
  if (end.cancel.empty() || needless) return {.step = std::move(end)};
  return wait_for("Draining",
                  fmt::format("{} replicas are left to move", replicas_to_move(partitions, brokers)));
}

Verdict empty_leavers(const Situation& situation, Record& record) {
  const int brokers = situation.spec.brokers.replicas;
  const ClusterView& cluster = *situation.view->cluster;
  record.moves = plan_moves(*cluster.partitions, cluster.registered, brokers, moves_at_a_time);
  if (!record.moves.empty()) return {.step = StartMoves{record.moves, situation.spec.drain_bytes_per_second}};
  return blocked_by("Draining", fmt::format("{} replicas are left to move, and wait for a broker to come "
                                            "back or for another reassignment to end",
                                            replicas_to_move(*cluster.partitions, brokers)));
}

std::optional<int> next_to_cordon(const Situation& situation) {
  if (situation.view->cluster->metadata_level < cordon_metadata_level) return std::nullopt;
  for (const auto& [id, broker] : situation.view->brokers) {
    if (id >= situation.spec.brokers.replicas && !broker.cordoned) return id;
  }
  return std::nullopt;
}

// The brokers that leave are empty and stopped.
Verdict dismiss_leavers(const Situation& situation, Record& record) {
  const int brokers = situation.spec.brokers.replicas;
  for (const Member& member : situation.members) {
    if (member.broker && member.id >= brokers)
      return wait_for("Stopping", fmt::format("waiting for broker {} to stop", member.id));
  }
  // A cordon is kept by id, and can be cleared only while that id is registered.
  if (!record.cordoned.empty()) return {.step = Uncordon{*record.cordoned.begin()}};
  for (const auto& node : situation.view->cluster->registered) {
    if (node.id >= brokers && node.id < record.brokers) return {.step = Unregister{node.id}};
  }
  record.brokers = brokers;
  record.stopped_from = 0;
  return {};
}

Verdict advance_drain(const Situation& situation, Record& record) {
  const int brokers = situation.spec.brokers.replicas;
  const PartitionsView& partitions = *situation.view->cluster->partitions;
  if (!record.moves.empty()) return follow_moves(situation, record);

  const bool empty = replicas_to_move(partitions, brokers) == 0;
  // Someone placed a replica on a stopped broker: it comes back, to be drained again.
  if (!empty) record.stopped_from = 0;
  const Strings too_wide =
      brokers < record.brokers ? too_widely_replicated(situation.spec, record, partitions) : Strings{};
  for (const int id : record.cordoned) {
    if (id < brokers || !too_wide.empty()) return {.step = Uncordon{id}};
  }
  if (brokers >= record.brokers) return {};
  if (!too_wide.empty()) {
    record.stopped_from = 0;
    return blocked_by(
        "ScaleDownHeld",
        fmt::format(
            "{} brokers are too few for {}; lower their replication factor, or raise spec.brokers.replicas",
            brokers, some_of(too_wide)));
  }
  if (record.stopped_from == brokers) return dismiss_leavers(situation, record);
  if (const auto id = next_to_cordon(situation)) {
    record.cordoned.insert(*id);
    return {.step = Cordon{*id}};
  }
  if (!empty) return empty_leavers(situation, record);
  record.stopped_from = brokers;
  return wait_for("Stopping", "stopping the brokers that leave");
}

}  // namespace

int replicas_to_move(const PartitionsView& partitions, int brokers) {
  int count = 0;
  for (const auto& topic : partitions.topics) {
    for (const auto& partition : topic.partitions) {
      count +=
          static_cast<int>(std::ranges::count_if(partition.replicas, [&](int id) { return id >= brokers; }));
    }
  }
  return count;
}

Verdict drain(const Situation& situation, Record& record) {
  if (situation.spec.brokers.replicas >= record.brokers && record.moves.empty() && record.cordoned.empty())
    return {};
  if (auto verdict = require_cluster_view(situation, drain_needs)) return *verdict;
  Verdict verdict = advance_drain(situation, record);
  verdict.needs = drain_needs;
  return verdict;
}

}  // namespace herald::cluster

#include "cluster/steps/safety.h"

#include <fmt/core.h>

#include <algorithm>

namespace herald::cluster {

PartitionRisk risk_of_stopping(const PartitionsView& partitions, int broker, const std::set<int>& absent) {
  PartitionRisk risk;
  for (const auto& topic : partitions.topics) {
    const auto configured = partitions.min_in_sync.find(topic.name);
    for (const auto& partition : topic.partitions) {
      if (std::ranges::count(partition.in_sync, broker) == 0) continue;
      const auto replicas = std::ssize(partition.replicas);
      const auto in_sync = std::ranges::count_if(
          partition.in_sync, [&](int id) { return id == broker || !absent.contains(id); });
      // Of a topic that came or went during the survey, assume the strictest.
      const auto minimum = configured == partitions.min_in_sync.end() ? replicas : configured->second;
      if (in_sync > minimum) continue;
      // Such a partition is waited for only until it is as healthy as it can be.
      const bool hopeless = replicas <= minimum && in_sync == replicas;
      (hopeless ? risk.unprotected : risk.blocking)
          .push_back(fmt::format("{}-{}", topic.name, partition.index));
    }
  }
  return risk;
}

bool is_caught_up(const kafka::Quorum& quorum, const kafka::QuorumReplica& replica) {
  constexpr std::int64_t fetch_timeout_ms = 2000;
  const auto leader = std::ranges::find(quorum.voters, quorum.leader, &kafka::QuorumReplica::id);
  return leader != quorum.voters.end() && replica.last_caught_up_ms >= 0 &&
         leader->last_caught_up_ms - replica.last_caught_up_ms < fetch_timeout_ms;
}

bool follows_quorum(const kafka::Quorum& quorum, int id) {
  const auto follows = [&](const kafka::QuorumReplica& replica) {
    return replica.id == id && is_caught_up(quorum, replica);
  };
  return std::ranges::any_of(quorum.voters, follows) || std::ranges::any_of(quorum.observers, follows);
}

bool is_voter(const kafka::Quorum& quorum, int id) {
  return std::ranges::count(quorum.voters, id, &kafka::QuorumReplica::id) != 0;
}

Strings lagging_voters(const kafka::Quorum& quorum, int except, const std::set<int>& absent) {
  Strings lagging;
  for (const auto& voter : quorum.voters) {
    if (voter.id != except && (absent.contains(voter.id) || !is_caught_up(quorum, voter)))
      lagging.push_back(std::to_string(voter.id));
  }
  return lagging;
}

}  // namespace herald::cluster

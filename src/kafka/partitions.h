#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kafka/connection.h"

namespace herald::kafka {

struct TopicPartition {
  std::string topic;
  int index = 0;
  auto operator<=>(const TopicPartition&) const = default;
};

// The partitions for which a request failed.
using PartitionFailures = std::map<TopicPartition, Outcome>;

// A partition that its preferred replica leads already is no failure.
PartitionFailures elect_preferred_leaders(Connection& connection,
                                          const std::vector<TopicPartition>& partitions);

inline constexpr std::nullopt_t cancel_reassignment = std::nullopt;

// Gives each partition new replicas. Cancelling a move that has ended is no failure.
PartitionFailures alter_reassignments(
    Connection& connection, const std::map<TopicPartition, std::optional<std::vector<int>>>& replicas);

struct Reassignment {
  TopicPartition partition;
  std::vector<int> replicas;  // old and new together
  std::vector<int> adding;
  std::vector<int> removing;
};

std::vector<Reassignment> list_reassignments(Connection& connection);

}  // namespace herald::kafka

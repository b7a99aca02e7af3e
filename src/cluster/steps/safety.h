#pragma once

#include "cluster/view.h"

// Whether the cluster can do without a node.
namespace herald::cluster {

struct PartitionRisk {
  Strings blocking;     // would fall below their minimum, and could be kept above it
  Strings unprotected;  // have too few replicas ever to keep their minimum through a restart
};

// `absent` are nodes that Kafka may still count on, though they have stopped or are stopping.
PartitionRisk risk_of_stopping(const PartitionsView& partitions, int broker, const std::set<int>& absent);

bool is_caught_up(const kafka::Quorum& quorum, const kafka::QuorumReplica& replica);
// Whether a node of this id, voter or observer, is caught up.
bool follows_quorum(const kafka::Quorum& quorum, int id);
bool is_voter(const kafka::Quorum& quorum, int id);
// The voters that lag or are absent, other than this one.
Strings lagging_voters(const kafka::Quorum& quorum, int except, const std::set<int>& absent);

}  // namespace herald::cluster

#pragma once

#include <vector>

#include "cluster/record.h"
#include "cluster/view.h"

namespace herald::cluster {

// Moves for up to `limit` partitions that have replicas on brokers with ids from `brokers` on, and are not
// moving. Each such replica goes to a live broker that stays: in the rack that has fewest of that partition,
// and then the one with fewest replicas. Other replicas stay where they are.
std::vector<Move> plan_moves(const PartitionsView& partitions, const std::vector<kafka::Node>& registered,
                             int brokers, std::size_t limit);

}  // namespace herald::cluster

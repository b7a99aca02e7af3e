#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kafka/connection.h"

// A broker passes these calls on to the active controller. Any other controller rejects them, with
// not_leader_or_follower or not_controller.
namespace herald::kafka {

struct QuorumReplica {
  int id = -1;
  std::string directory_id;  // as in meta.properties
  std::int64_t end_offset = -1;
  // Milliseconds since the epoch on the leader's clock, or -1. The leader's own entry holds its "now".
  std::int64_t last_fetch_ms = -1;
  std::int64_t last_caught_up_ms = -1;
};

using ListenerAddresses = std::map<std::string, Address>;  // by listener name

struct Quorum {
  int leader = -1;
  int epoch = 0;
  std::int64_t high_watermark = -1;
  std::vector<QuorumReplica> voters;
  std::vector<QuorumReplica> observers;
  std::map<int, ListenerAddresses> endpoints;  // of the voters
};

Quorum describe_quorum(Connection& connection);

void add_raft_voter(Connection& connection, int id, const std::string& directory_id,
                    const ListenerAddresses& listeners);
void remove_raft_voter(Connection& connection, int id, const std::string& directory_id);

// A broker that is not registered is no failure.
void unregister_broker(Connection& connection, int id);

// Raises features, such as metadata.version, to the given levels.
void update_features(Connection& connection, const std::map<std::string, std::int16_t>& levels);

}  // namespace herald::kafka

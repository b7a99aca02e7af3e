#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kafka/connection.h"

namespace herald::kafka {

struct Node {
  int id = -1;
  Address address;  // on the listener that was asked
  std::string rack;
  bool fenced = false;
  bool operator==(const Node&) const = default;
};

struct Partition {
  int index = 0;
  ErrorCode error = ErrorCode::none;
  int leader = -1;
  std::vector<int> replicas;  // the preferred leader first
  std::vector<int> in_sync;
  std::vector<int> offline;
};

struct Topic {
  std::string name;
  ErrorCode error = ErrorCode::none;
  bool internal = false;
  std::vector<Partition> partitions;
};

struct Metadata {
  std::string cluster_id;
  int controller = -1;        // under KRaft, any running broker, even one that lacks the listener
  std::vector<Node> brokers;  // without those that are fenced or lack the listener
  std::vector<Topic> topics;
};

inline constexpr std::nullopt_t all_topics = std::nullopt;
inline const std::vector<std::string> no_topics;

// Brokers only. Never creates a topic.
Metadata metadata(Connection& connection, const std::optional<std::vector<std::string>>& topics);

// Asks for it `count` times in one round trip, without topics. Passes on each reply until `take` returns
// false.
void sample_metadata(Connection connection, std::size_t count,
                     const std::function<bool(const Metadata&)>& take);

struct Cluster {
  std::string id;
  int controller = -1;  // from a controller, the active one; from a broker, any broker
  std::vector<Node> nodes;
};

enum class Endpoints : std::int8_t { brokers = 1, controllers = 2 };

// Fenced brokers are included. A broker describes only brokers, and a controller only controllers.
Cluster describe_cluster(Connection& connection, Endpoints endpoints = Endpoints::brokers);

}  // namespace herald::kafka

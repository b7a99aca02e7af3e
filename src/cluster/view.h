#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/objects.h"
#include "kafka/access.h"
#include "kafka/metadata.h"
#include "kafka/partitions.h"
#include "kafka/quorum.h"

namespace herald::cluster {

// What a survey must find out, beyond what every survey does.
struct Needs {
  bool partitions = false;
  bool reachability = false;
  int judged = -1;  // a broker whose own word about partitions will not do
  bool operator==(const Needs&) const = default;
};

struct BrokerView {
  std::string process;   // which run of which pod answered
  StringMap advertised;  // by Kafka's name for the listener
  bool cordoned = false;
};

// The operator's own try at an advertised address.
struct Reachability {
  std::string address;
  bool reached = false;
  std::string detail;
};

struct PartitionsView {
  std::vector<kafka::Topic> topics;
  std::map<std::string, int> min_in_sync;  // by topic
  std::set<kafka::TopicPartition> moving;
};

// What one broker said about the whole cluster.
struct ClusterView {
  int source = -1;
  std::vector<kafka::Node> registered;  // fenced ones too
  std::set<kafka::Acl> acls;
  std::string min_in_sync;
  int metadata_level = 0;
  int highest_metadata_level = 0;  // that the source supports
  std::map<std::string, int> internal_replicas;
  std::optional<PartitionsView> partitions;
};

// What Kafka said in one survey.
struct View {
  std::string pods;  // a digest of the pods' states when it was asked for
  Needs needs;
  std::map<int, BrokerView> brokers;  // those that answered
  std::optional<kafka::Quorum> quorum;
  std::optional<ClusterView> cluster;
  std::string trouble;                                               // why either of those is missing
  std::map<std::pair<int, std::string>, Reachability> reachability;  // by broker and listener
};

}  // namespace herald::cluster

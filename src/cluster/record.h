#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cluster/objects.h"
#include "kafka/access.h"
#include "listeners/host.h"

namespace herald::cluster {

struct Move {
  std::string topic;
  int partition = 0;
  std::vector<int> from;
  std::vector<int> to;
  bool operator==(const Move&) const = default;
};

// A listener that brokers have been given, because all its addresses existed.
struct ActiveListener {
  bool published = false;  // every broker has advertised it
  std::vector<listeners::Endpoint> bootstrap;
  bool operator==(const ActiveListener&) const = default;
};

// The one restart that is under way.
struct Turn {
  int id = -1;
  std::string pod_uid;  // of the pod that goes
  Strings reachable;    // listeners on which the operator reached it before
  bool operator==(const Turn&) const = default;
};

// All that cannot be read back from Kubernetes or Kafka. It lives in a Secret that outlives the KafkaCluster,
// and is written before the step that it announces. Fields may be added; any other change needs a new
// version.
struct Record {
  static constexpr int format_version = 1;

  std::string cluster_id;
  std::string salt;  // for digests of secrets
  std::string cluster_uid;
  Moment created;  // of this KafkaCluster, not of the data
  bool combined = false;
  int replication_factor = 1;
  std::string image;  // the last one used, so that a new default moves no cluster
  std::string accepted_spec;
  std::string restart_request;

  // Until a quorum has been seen: its voters, and the claims on which they have started.
  std::string initial_controllers;
  std::map<int, std::string> founding_claims;

  // How many have plans and Services. They follow the spec up at once, and down only when that is safe.
  int brokers = 0;
  int controllers = 0;
  // The nodes that have been ready, each with the template and settings that it then ran.
  std::map<int, std::string> joined;
  std::map<std::string, ActiveListener> listeners;
  std::map<std::string, int> node_ports;  // by Service, for when one is deleted
  Turn turn;

  std::set<int> cordoned;
  std::vector<Move> moves;  // these are throttled
  int stopped_from = 0;     // brokers from this id on are empty and stopped; 0 for none

  StringMap users;  // by name, a digest of the password that Kafka has; empty while that is unsure
  std::set<kafka::Acl> acls;

  bool operator==(const Record&) const = default;
};

std::string write_record(const Record& record);
// Throws on another version, or on damage.
Record read_record(const std::string& text);

}  // namespace herald::cluster

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "listeners/facts.h"
#include "listeners/spec.h"

namespace herald::listeners {

// One way into a listener: to one broker, or the bootstrap.
struct Entry {
  const Spec& spec;
  const Listener& listener;
  const Facts& facts;
  std::optional<int> broker_id;

  // Of its Service and its route.
  std::string name() const;
  const EntryOptions& options() const;
  // The host that the spec gives it; empty for none.
  const std::string& host_template() const;
  // The port that the spec asks for on the outside: basePort + id, bootstrap.port, or else the listener's
  // own.
  int outside_port() const;
  // The node port that the spec fixes, or 0.
  int fixed_node_port() const;
  // Empty while there is no such Service.
  const ServiceFacts& service() const;
  const NodeFacts* node() const;
};

// Where Kubernetes put an entry, before the spec's overrides.
struct Location {
  std::string host;  // empty while unknown
  int port = 0;      // 0 while unknown
  std::string source;
  std::string waiting;  // for what, where one of them is unknown
  bool host_is_nodes = false;
};

struct ListenerType {
  std::string_view name;
  Location (*locate)(const Entry&);
  std::string_view broker_service;     // the type of each broker's Service; empty for none
  std::string_view bootstrap_service;  // the same for the bootstrap
  std::string_view route;              // the kind of object in front of each Service
  bool outside = false;                // reachable from outside the cluster
  bool loopback = false;               // binds only the pod's loopback address
  bool host_port = false;
};

std::span<const ListenerType> listener_types();
// Throws Error for an unknown type.
const ListenerType& type_of(const Listener& listener);

bool has_bootstrap_service(const Listener& listener);

// Those that have a Service, of the first `brokers` brokers and the bootstrap.
std::vector<Entry> entries(const Spec& spec, const Listener& listener, const Facts& facts, int brokers);

}  // namespace herald::listeners

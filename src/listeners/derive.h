#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "listeners/facts.h"
#include "listeners/host.h"
#include "listeners/spec.h"

namespace herald::listeners {

struct Address {
  std::optional<Endpoint> endpoint;  // nothing while pending: clients would dial a placeholder
  std::string source;
  std::string waiting;      // why it is pending
  bool node_bound = false;  // right only for the node that the pod is on
  bool operator==(const Address&) const = default;
};

struct ListenerAddresses {
  std::map<int, Address> brokers;
  std::vector<Endpoint> bootstrap;  // empty while pending
  std::string bootstrap_waiting;
  bool operator==(const ListenerAddresses&) const = default;

  bool complete() const;
};

// By listener name.
using Addresses = std::map<std::string, ListenerAddresses>;

// The one place that computes addresses, for the first `brokers` brokers. No two of them are the same: where
// the facts would make them so, the later one is pending.
Addresses derive(const Spec& spec, const Facts& facts, int brokers);

}  // namespace herald::listeners

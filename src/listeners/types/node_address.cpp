#include "listeners/types/node_address.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/address.h"
#include "listeners/host.h"
#include "listeners/names.h"

namespace herald::listeners {

namespace {

// A Service answers only on node addresses of its own families. A name may stand for any.
bool is_served(const std::string& address, const Strings& families) {
  const std::string family = ip_family(address);
  return family.empty() || families.empty() || std::ranges::count(families, family) != 0;
}

std::string choose_node_address(const NodeFacts& node, const NodeAddressChoice& choice,
                                const Strings& families) {
  if (!choice.label.empty() || !choice.annotation.empty()) {
    const auto& values = choice.label.empty() ? node.annotations : node.labels;
    const auto found = values.find(choice.label.empty() ? choice.annotation : choice.label);
    return found == values.end() ? "" : found->second;
  }
  // An internal IP comes before internal names, which seldom resolve outside the nodes' own network.
  static const Strings usual = {"ExternalDNS", "ExternalIP", "InternalIP", "InternalDNS", "Hostname"};
  for (const auto& type : choice.types.empty() ? usual : choice.types) {
    for (const auto& candidate : node.addresses) {
      if (candidate.type == type && is_served(candidate.address, families) &&
          (choice.ip_family.empty() || ip_family(candidate.address) == choice.ip_family) &&
          (choice.cidr.empty() || in_cidr(candidate.address, choice.cidr))) {
        return candidate.address;
      }
    }
  }
  return "";
}

std::string why_no_node_address(const NodeFacts& node, const NodeAddressChoice& choice) {
  if (!choice.label.empty()) return fmt::format("Node/{} has no label {}", node.name, choice.label);
  if (!choice.annotation.empty())
    return fmt::format("Node/{} has no annotation {}", node.name, choice.annotation);
  Strings all;
  for (const auto& address : node.addresses) all.push_back(address.type + " " + address.address);
  return fmt::format("no address of Node/{} matches nodeAddress; it has: {}", node.name,
                     fmt::join(all, ", "));
}

}  // namespace

Location locate_on_node(const Entry& entry) {
  Location location{.host_is_nodes = true};
  if (!entry.broker_id) return location;
  const NodeFacts* node = entry.node();
  if (node == nullptr) {
    location.waiting = fmt::format("Pod/{} is not on a node yet", pod_name(entry.spec, *entry.broker_id));
    return location;
  }
  const auto& choice = entry.listener.node_address;
  const Strings& families =
      entry.service().ip_families.empty() ? entry.listener.ip_families : entry.service().ip_families;
  location.source = "Node/" + node->name;
  location.host = choose_node_address(*node, choice, families);
  if (location.host.empty()) location.waiting = why_no_node_address(*node, choice);
  return location;
}

}  // namespace herald::listeners

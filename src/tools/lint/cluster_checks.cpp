#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "tools/lint/site.h"

namespace herald::lint {
namespace {

using Members = std::vector<const Container*>;

// Nodes that share controllers or ZooKeeper are one cluster.
std::string cluster_key(const Site& site, const Container& container) {
  const Node& node = *container.node;
  for (const char* key :
       {"controller.quorum.voters", "controller.quorum.bootstrap.servers", "zookeeper.connect"}) {
    const std::string value = node.value(key);
    if (value.empty() || !node.knows(key)) continue;
    // Every container has a localhost of its own, and so may be a cluster of its own.
    const bool local = site.kind != Site::Kind::machines && contains_any(value, {"localhost", "127.0.0.1"});
    auto entries = listeners::list_entries(value);
    std::ranges::sort(entries);
    return fmt::format("{} {} {}", container.scope, local ? container.network : "", joined(entries, ","));
  }
  return fmt::format("{} {}:{}", container.name, container.place.file, container.place.line);
}

bool is_fixed(const ListenerAddress& listener) {
  return !listener.host.empty() && is_known_host(listener.host) && is_known_port(listener.port) &&
         listener.port != 0;
}

void check_ids(const Site& site, Members& members, Findings& findings) {
  std::map<int, const Container*> owners;
  std::erase_if(members, [&](const Container* member) {
    const Node& node = *member->node;
    const char* key = node.has("node.id") ? "node.id" : "broker.id";
    if (node.listeners.id.value_or(-1) < 0 || node.opaque.contains("node.id") || !node.knows(key))
      return false;
    const auto [owner, fresh] = owners.emplace(*node.listeners.id, member);
    if (fresh && member->replicas <= 1) return false;
    // Two files with one id are as likely two versions of one node.
    const bool maybe_same =
        !fresh && (site.kind == Site::Kind::machines || owner->second->name == member->name);
    findings.push_back(node.finding(
        maybe_same || node.scripted ? Severity::warning : Severity::error, "duplicate-node-id", key,
        fresh ? fmt::format("all {} replicas have id {}", member->replicas, owner->first)
              : fmt::format("{} has id {} too", owner->second->name, owner->first),
        "give each node of a cluster its own id",
        fresh ? std::nullopt : std::optional(std::to_string(owners.rbegin()->first + 1L))));
    return maybe_same;
  });
}

void check_shared_addresses(const Members& brokers, Findings& findings) {
  std::map<std::pair<std::string, int>, const Container*> owners;
  for (const Container* broker : brokers) {
    const Node& node = *broker->node;
    for (const auto& listener : node.listeners.advertised) {
      if (!is_fixed(listener)) continue;
      const auto host = listener.host == "127.0.0.1" ? "localhost" : lower_case(listener.host);
      const auto [owner, fresh] = owners.emplace(std::pair(host, listener.port), broker);
      if (owner->second == broker && broker->replicas <= 1) continue;
      findings.push_back(node.finding(
          node.scripted && fresh ? Severity::warning : Severity::error, "duplicate-address", advertised_key,
          fmt::format("{} advertise {}:{}, so clients reach one broker when they need another",
                      owner->second == broker
                          ? fmt::format("all {} replicas", broker->replicas)
                          : fmt::format("both {} and {}", owner->second->name, broker->name),
                      listener.host, listener.port),
          "give each broker its own host or port",
          node.advertising({listener.name, "HOST-OF-THIS-BROKER", listener.port})));
    }
  }
}

void check_listener_sets(const Members& brokers, Findings& findings) {
  std::map<std::string, const Container*> advertisers;
  for (const Container* broker : brokers) {
    for (const auto& listener : broker->node->listeners.advertised) {
      if (advertisers.size() < max_listeners) advertisers.emplace(listener.name, broker);
    }
  }
  for (const Container* broker : brokers) {
    const Node& node = *broker->node;
    const auto missing = std::ranges::find_if(advertisers, [&node](const auto& advertiser) {
      return node.advertised(advertiser.first) == nullptr;
    });
    if (missing == advertisers.end()) continue;
    findings.push_back(node.finding(
        Severity::error, "listener-sets", advertised_key,
        fmt::format(
            "{} advertises {} and {} does not, so clients of that listener cannot reach its partitions",
            missing->second->name, missing->first, broker->name),
        "give every broker the same listener names",
        fmt::format("{},{}://HOST:PORT", listeners::format_listener_list(node.listeners.advertised),
                    missing->first)));
  }
}

void check_replication(const Site& site, const Members& brokers, Findings& findings) {
  const auto inter = [](const Container* broker) {
    const Node& node = *broker->node;
    return node.knows("inter.broker.listener.name") ? node.advertised(node.listeners.inter_broker) : nullptr;
  };
  const bool machines = site.kind == Site::Kind::machines;
  // Files alone do not say which brokers share a machine.
  const bool apart = std::ranges::any_of(brokers, [&](const Container* broker) {
    if (machines) return inter(broker) != nullptr && !is_loopback(inter(broker)->host);
    return broker->network != brokers.front()->network || broker->replicas > 1;
  });
  for (const Container* broker : brokers) {
    const ListenerAddress* listener = inter(broker);
    if (!apart || listener == nullptr || !is_loopback(listener->host)) continue;
    findings.push_back(broker->node->finding(
        machines || broker->network == host_network ? Severity::warning : Severity::error,
        "loopback-advertised", advertised_key,
        fmt::format("brokers replicate over {}, and a broker {} that dials {} reaches itself", listener->name,
                    machines ? "on another machine" : "in another container", listener->host),
        "advertise a name that the other brokers can reach",
        broker->node->advertising(
            {listener->name, site.kind == Site::Kind::compose ? broker->name : "HOST", listener->port})));
  }
}

void check_voters(const Site& site, const Container& container, Findings& findings) {
  const Node& node = *container.node;
  if (site.kind != Site::Kind::compose || container.network == host_network || node.listeners.zookeeper)
    return;
  for (const auto& [id, voter] : node.listeners.voters) {
    const auto* targets = resolve(site, container, voter.host);
    const bool loopback = is_loopback(voter.host);
    if (!loopback && (targets == nullptr || targets->size() != 1)) continue;
    const Container& target = loopback ? container : site.containers[targets->begin()->first];
    if (!target.node || target.node->refused || !target.node->knows(listeners_key) || !target.ports_known)
      continue;
    const Node& other = *target.node;
    const ListenerAddress* landing = other.bound_on(voter.port);
    const bool ports_known =
        std::ranges::all_of(other.listeners.bound, is_known_port, &ListenerAddress::port);
    std::string fault;
    if (other.knows("node.id") && other.listeners.id && other.listeners.id != id) {
      fault = fmt::format("that is {}, whose id is {}", target.name, *other.listeners.id);
    } else if (landing == nullptr ? ports_known : !other.listeners.is_controller_listener(landing->name)) {
      fault = fmt::format("{} has no controller listener on that port", target.name);
    }
    if (fault.empty() || !other.knows("controller.listener.names")) continue;

    findings.push_back(
        node.finding(Severity::error, "quorum-address", "controller.quorum.voters",
                     fmt::format("voter {} is sought at {}:{}, but {}", id, voter.host, voter.port, fault),
                     "give each voter's id, service name and controller port"));
    return;
  }
}

}  // namespace

void check_clusters(const Site& site, Findings& findings) {
  std::map<std::string, Members> clusters;
  for (const auto& container : site.containers) {
    if (!container.node || container.node->refused || container.replicas == 0) continue;
    clusters[cluster_key(site, container)].push_back(&container);
    check_voters(site, container, findings);
  }
  for (auto& [key, members] : clusters) {
    check_ids(site, members, findings);
    std::erase_if(members, [](const Container* member) {
      return !member->node->listeners.broker || !member->node->knows(advertised_key);
    });
    check_shared_addresses(members, findings);
    check_listener_sets(members, findings);
    check_replication(site, members, findings);
  }
}

}  // namespace herald::lint

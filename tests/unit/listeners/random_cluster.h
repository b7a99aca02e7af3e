#pragma once

#include <fmt/core.h>

#include "listeners/listener_type.h"
#include "listeners/schema.h"
#include "tests/unit/listeners/dice.h"

// Valid specs over every listener type, and facts that are often missing and often clash.
namespace herald::listeners {

inline Listener random_listener(Dice& dice, int index) {
  const auto& type = listener_types()[dice.below(static_cast<int>(listener_types().size()))];
  Listener listener{.name = fmt::format("{}-{}", dice.pick<const char*>({"a", "public", "z9"}), index),
                    .type = std::string(type.name),
                    .port = 9092 + index,
                    .tls = dice.percent(70),
                    .insecure = true};
  listener.authentication.type = dice.pick<const char*>({"", "scram-sha-512", "scram-sha-256", "tls"});
  listener.advertised_host =
      dice.pick<const char*>({"", "", "", "b{id}.example.com", "{pod}.{zone}.example.com", "{node}",
                              "one.example.com", "2001:db8::1"});
  listener.advertised_port = dice.pick<int>({0, 0, 0, 443});
  listener.base_port = dice.pick<int>({0, 0, 30000, 30002});
  listener.bootstrap_enabled = dice.percent(80);
  listener.bootstrap.host = dice.pick<const char*>({"", "kafka.example.com"});
  if (type.route.ends_with("Route")) listener.gateway.name = "edge";
  if (dice.percent(20)) listener.brokers[dice.below(6)] = {.host = "one.example.com", .port = 443};
  return listener;
}

inline Spec random_spec(Dice& dice) {
  Spec spec{.name = "events",
            .namespace_name = "kafka",
            .controllers = {.replicas = dice.pick<int>({1, 3}), .storage = {"1Gi"}},
            .brokers = {.replicas = 1 + dice.below(5), .storage = {"1Gi"}},
            .certificate_seconds = 3600,
            .authority_seconds = 3600};
  spec.combined = spec.brokers.replicas >= spec.controllers.replicas && dice.percent(40);
  for (const int count = 1 + dice.below(4); std::ssize(spec.listeners) < count;) {
    spec.listeners.push_back(random_listener(dice, static_cast<int>(spec.listeners.size())));
    if (!validate(spec).empty()) spec.listeners.pop_back();
  }
  return spec;
}

// For one broker more than the spec has.
inline Facts random_facts(Dice& dice, const Spec& spec) {
  const int gaps = dice.pick<int>({0, 0, 15});
  const int variety = dice.pick<int>({3, 250});
  const int brokers = spec.brokers.replicas + 1;
  Facts facts;
  GatewayFacts gateway{.addresses = {"203.0.113.1"}, .listeners = {{"tls", "TLS", 443}}};
  for (int id = 0; id < brokers; ++id) {
    const int n = 1 + dice.below(variety);
    const std::string address = dice.pick<std::string>({"10.0.0.", "fd00::"}) + std::to_string(n);
    if (dice.percent(gaps)) continue;
    facts.nodes[id] = std::make_shared<NodeFacts>(
        NodeFacts{.name = fmt::format("node{}", n),
                  .addresses = {{"InternalIP", dice.percent(gaps) ? "0.0.0.0" : address}},
                  .labels = {{"topology.kubernetes.io/zone", dice.percent(gaps) ? "" : "east"}}});
  }
  for (const Listener& listener : spec.listeners) {
    for (const Entry& entry : entries(spec, listener, facts, brokers)) {
      if (dice.percent(gaps)) continue;
      facts.services[entry.name()] = {.node_port = 31000 + dice.below(variety),
                                      .balancer_ips = {fmt::format("198.51.100.{}", dice.below(variety))}};
      facts.routes[entry.name()].accepted = true;
      gateway.listeners.push_back({entry.name(), "TCP", entry.outside_port()});
    }
  }
  if (!dice.percent(gaps)) facts.gateways["kafka/edge"] = gateway;
  return facts;
}

}  // namespace herald::listeners

#include "listeners/derive.h"

#include <gmock/gmock.h>

#include <set>

#include "listeners/quantity.h"
#include "listeners/template.h"
#include "tests/unit/listeners/random_cluster.h"

namespace herald::listeners {
namespace {

class Derive : public testing::Test {
 protected:
  Derive() {
    const StringMap zone{{"topology.kubernetes.io/zone", "east"}};
    place(0, {.name = "n0", .addresses = {{"InternalIP", "10.0.0.1"}}});
    place(1, {.name = "n1", .addresses = {{"InternalIP", "10.0.0.2"}}, .labels = zone});
    facts.services = {{"events-x-0", {30000, {}, {"198.51.100.1"}}},
                      {"events-x-1", {30001, {}, {"198.51.100.2"}}},
                      {"events-x-bootstrap", {30009, {"lb.example.com"}, {"198.51.100.9"}}}};
    for (const auto& service : facts.services) facts.routes[service.first].accepted = true;
    facts.gateways["kafka/edge"] = {
        {"203.0.113.1"}, {{"tls", "TLS", 8443}, {"a", "TCP", 9094}, {"b", "TCP", 7000}, {"c", "TCP", 7001}}};
  }

  void place(int id, const NodeFacts& node) { facts.nodes[id] = std::make_shared<NodeFacts>(node); }

  ListenerAddresses addresses(Listener listener) {
    listener.name = "x";
    listener.port = 9094;
    listener.gateway.name = "edge";
    spec.listeners = {listener};
    return derive(spec, facts, 2).at("x");
  }

  // Broker 1's address, or why it has none.
  std::string broker(const Listener& listener) {
    const Address address = addresses(listener).brokers.at(1);
    return address.endpoint ? to_string(*address.endpoint) : address.waiting;
  }

  std::string bootstrap(const Listener& listener) {
    std::string servers;
    for (const auto& endpoint : addresses(listener).bootstrap)
      servers += (servers.empty() ? "" : ",") + to_string(endpoint);
    return servers;
  }

  Spec spec{.name = "events", .namespace_name = "kafka"};
  Facts facts;
};

TEST_F(Derive, GivesEachTypeItsAddresses) {
  const char* service = "events-x-bootstrap.kafka.svc.cluster.local:9094";
  const char* by_id = "b{id}.example.com";
  const EntryOptions named{.host = "kafka.example.com"};
  const struct {
    Listener listener;
    const char* broker;
    const char* bootstrap;
    bool node_bound = false;
  } cases[] = {
      {{.type = "internal"}, "events-broker-1.events-broker.kafka.svc.cluster.local:9094", service},
      {{.type = "clusterIP"}, "events-x-1.kafka.svc.cluster.local:9094", service},
      {{.type = "clusterIP", .base_port = 7000}, "events-x-1.kafka.svc.cluster.local:7001", service},
      {{.type = "nodePort"}, "10.0.0.2:30001", "10.0.0.1:30009,10.0.0.2:30009", true},
      {{.type = "nodePort", .advertised_host = by_id, .bootstrap = named},
       "b1.example.com:30001",
       "kafka.example.com:30009"},
      {{.type = "hostPort"}, "10.0.0.2:9094", "10.0.0.1:9094,10.0.0.2:9094", true},
      {{.type = "loadBalancer"}, "198.51.100.2:9094", "lb.example.com:9094"},
      {{.type = "loadBalancer", .bootstrap_enabled = false},
       "198.51.100.2:9094",
       "198.51.100.1:9094,198.51.100.2:9094"},
      {{.type = "loadBalancer", .advertised_host = "{node}.example.com", .advertised_port = 443},
       "n1.example.com:443",
       "lb.example.com:9094",
       true},
      {{.type = "loadBalancer",
        .advertised_host = by_id,
        .advertised_port = 443,
        .brokers = {{1, {"2001:db8::1", 1}}}},
       "[2001:db8::1]:1",
       "lb.example.com:9094"},
      {{.type = "tlsRoute", .advertised_host = by_id, .bootstrap = named},
       "b1.example.com:8443",
       "kafka.example.com:8443"},
      {{.type = "ingress", .advertised_host = by_id, .bootstrap = named},
       "b1.example.com:443",
       "kafka.example.com:443"},
      {{.type = "tcpRoute", .base_port = 7000}, "203.0.113.1:7001", "203.0.113.1:9094"},
      {{.type = "localhost", .base_port = 19092}, "localhost:19093", "localhost:19092,localhost:19093"},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.listener.type);
    EXPECT_EQ(broker(each.listener), each.broker);
    EXPECT_EQ(bootstrap(each.listener), each.bootstrap);
    EXPECT_EQ(addresses(each.listener).brokers.at(1).node_bound, each.node_bound) << each.broker;
  }
}

TEST_F(Derive, SaysWhatAPendingAddressWaitsFor) {
  EXPECT_EQ(broker({.type = "tcpRoute", .base_port = 8000}),
            "Gateway/kafka/edge has no TCP listener on port 8001");
  EXPECT_EQ(broker({.type = "loadBalancer", .advertised_host = "one"}),
            "one:9094 is already the address of broker 0 on listener 'x'");
  facts.routes["events-x-1"] = {.refusal = "NotAllowedByListeners"};
  EXPECT_EQ(broker({.type = "tlsRoute", .advertised_host = "b{id}"}),
            "Gateway/kafka/edge has not accepted TLSRoute/events-x-1: NotAllowedByListeners");
  place(1, {.name = "n1", .addresses = {{"InternalIP", "0.0.0.0"}}});
  EXPECT_THAT(broker({.type = "hostPort"}), testing::StartsWith("'0.0.0.0' is not a host"));
  EXPECT_EQ(broker({.type = "internal", .advertised_host = "{zone}"}),
            "'{zone}' needs a zone, and Node/n1 has none");

  facts = {};
  EXPECT_EQ(broker({.type = "loadBalancer"}), "Service/events-x-1 has no load balancer address yet");
  EXPECT_EQ(broker({.type = "hostPort"}), "Pod/events-broker-1 is not on a node yet");
  EXPECT_EQ(broker({.type = "nodePort", .advertised_host = "b{id}", .advertised_port = 443}),
            "Service/events-x-1 has no node port yet");
  EXPECT_THAT(broker({.type = "tcpRoute"}), testing::StartsWith("Gateway/kafka/edge does not exist"));
  EXPECT_EQ(addresses({.type = "hostPort"}).bootstrap_waiting, "no broker has an address yet");
}

TEST_F(Derive, ChoosesTheSameBalancerAddressInAnyOrder) {
  Strings& ips = facts.services["events-x-1"].balancer_ips;
  ips = {"198.51.100.7", "198.51.100.8", "1:db8::1"};
  do {
    EXPECT_EQ(broker({.type = "loadBalancer"}), "198.51.100.7:9094");
    EXPECT_EQ(broker({.type = "loadBalancer", .ip_families = {"IPv6"}}), "[1:db8::1]:9094");
  } while (std::next_permutation(ips.begin(), ips.end()));
}

TEST_F(Derive, ChoosesAmongANodesAddresses) {
  place(1, {"n1",
            {{"Hostname", "n1"},
             {"InternalIP", "10.0.0.2"},
             {"InternalIP", "10.9.0.2"},
             {"InternalIP", "fd00::2"},
             {"ExternalIP", "192.0.2.2"}},
            {{"label", "192.0.2.3"}},
            {{"note", "n1.example.com"}}});
  const std::pair<NodeAddressChoice, const char*> cases[] = {
      {{}, "192.0.2.2:9094"},
      {{.types = {"ExternalDNS", "Hostname", "InternalIP"}}, "n1:9094"},
      {{.types = {"InternalIP"}}, "10.0.0.2:9094"},
      {{.ip_family = "IPv6"}, "[fd00::2]:9094"},
      {{.cidr = "10.8.0.0/15"}, "10.9.0.2:9094"},
      {{.label = "label"}, "192.0.2.3:9094"},
      {{.annotation = "note"}, "n1.example.com:9094"},
      {{.label = "note"}, "Node/n1 has no label note"},
      {{.annotation = "label"}, "Node/n1 has no annotation label"},
      {{.types = {"ExternalDNS"}}, "no address of Node/n1 matches nodeAddress; it has: Hostname n1, Int"},
  };
  for (const auto& [choice, expected] : cases)
    EXPECT_THAT(broker({.type = "hostPort", .node_address = choice}), testing::StartsWith(expected));
  EXPECT_EQ(broker({.type = "nodePort", .ip_families = {"IPv6"}}), "[fd00::2]:30001");
}

TEST_F(Derive, ChoosesANodeAddressThatTheServiceAnswersOn) {
  place(1, {"n1", {{"ExternalIP", "2001:db8::5"}, {"InternalIP", "10.0.0.2"}}});
  facts.services["events-x-1"].ip_families = {"IPv4"};
  EXPECT_EQ(broker({.type = "nodePort"}), "10.0.0.2:30001");
  facts.services["events-x-1"].ip_families = {"IPv4", "IPv6"};
  EXPECT_EQ(broker({.type = "nodePort"}), "[2001:db8::5]:30001");
}

TEST_F(Derive, ExpandsTemplates) {
  EXPECT_EQ(expand("{id} {pod} {cluster} {namespace} {node} {zone} {id}", spec, 1, facts),
            "1 events-broker-1 events kafka n1 east 1");
  EXPECT_EQ(expand(R"({"id": {id}} {other})", spec, 1, facts), R"({"id": 1} {other})");
  EXPECT_EQ(expand("{cluster}.{namespace}", spec, std::nullopt, facts), "events.kafka");
  EXPECT_EQ(expand("{id}", spec, std::nullopt, facts), std::nullopt);
  EXPECT_EQ(expand("{zone}", spec, 0, facts), std::nullopt);
  EXPECT_EQ(expand("{node}", spec, 2, facts), std::nullopt);
}

TEST(Quantity, HasKubernetesSuffixes) {
  const std::pair<const char*, double> cases[] = {
      {"100", 100},    {"500m", 0.5},    {"2k", 2000},
      {"1Ki", 1024},   {"3M", 3e6},      {"100Gi", 100. * (1 << 30)},
      {"2e9", 2e9},    {"1.5T", 1.5e12}, {"1E", 1e18},
      {"1Ei", 0x1p60}, {"1E3", 1000},    {"", 0}};
  for (const auto& [text, value] : cases) EXPECT_DOUBLE_EQ(parse_quantity(text), value) << text;
}

TEST(DeriveAtRandom, GivesDistinctAddressesThatOutlastScaling) {
  std::set<std::string> types_with_an_address;
  for (int seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const Spec spec = random_spec(dice);
    const Facts facts = random_facts(dice, spec);
    const Addresses fewer = derive(spec, facts, spec.brokers.replicas);
    const Addresses more = derive(spec, facts, spec.brokers.replicas + 1);
    std::set<Endpoint> taken;
    for (const Listener& listener : spec.listeners) {
      const auto& [brokers, bootstrap, bootstrap_waiting] = more.at(listener.name);
      ASSERT_EQ(std::ssize(brokers), spec.brokers.replicas + 1);
      ASSERT_NE(bootstrap.empty(), bootstrap_waiting.empty());
      for (const auto& [id, address] : fewer.at(listener.name).brokers)
        ASSERT_TRUE(address == brokers.at(id));
      for (const auto& [id, address] : brokers) {
        ASSERT_EQ(address.endpoint.has_value(), address.waiting.empty());
        if (!address.endpoint) continue;
        const auto& [host, port] = *address.endpoint;
        ASSERT_TRUE(!host.empty() && host != "0.0.0.0" && host.find('{') == std::string::npos && port > 0);
        ASSERT_TRUE(taken.insert(*address.endpoint).second) << host;
        types_with_an_address.insert(listener.type);
      }
    }
  }
  EXPECT_EQ(types_with_an_address.size(), listener_types().size());
}

}  // namespace
}  // namespace herald::listeners

#include "listeners/schema.h"

#include <gtest/gtest.h>

#include "base/yaml.h"
#include "listeners/listener_type.h"

// Which manifests are refused is tested beside a real API server, in tests/integration/cli.
namespace herald::listeners {
namespace {

Json manifest_with_spec(const std::string& spec) {
  const std::string head =
      "apiVersion: kafka.herald.dev/v1\nkind: KafkaCluster\nmetadata: {name: events}\nspec: ";
  return load_yaml(head + spec, "test").front().value;
}

Spec spec_from_yaml(const std::string& spec) { return parse_spec(with_defaults(manifest_with_spec(spec))); }

TEST(Schema, AnEmptySpecIsAWholeCluster) {
  const Spec want{.name = "events",
                  .namespace_name = "default",
                  .deletion_policy = "Retain",
                  .controllers = {.replicas = 3, .storage = {.size = "2Gi"}},
                  .brokers = {.replicas = 3, .storage = {.size = "10Gi"}},
                  .drain_bytes_per_second = 52'428'800,
                  .certificate_seconds = 7'776'000,
                  .authority_seconds = 157'680'000,
                  .listeners = {{.name = "apps", .type = "internal", .port = 9092}}};
  EXPECT_EQ(spec_from_yaml("{}"), want);
  EXPECT_EQ(spec_from_yaml("null"), want);
}

TEST(Schema, ReadsEveryFieldOfTheCluster) {
  const Spec spec = spec_from_yaml(R"(
  image: kafka:1
  metadataVersion: "4.3"
  deletionPolicy: Delete
  brokers: {replicas: 5, drainBytesPerSecond: 5000000000, storage: {size: 1Ti, className: fast},
            resources: {limits: {cpu: 1}}, jvmOptions: -Xmx1g, podTemplate: {spec: {a: null}}}
  controllers: {replicas: 1, combined: true}
  config: {text: "010", whole: 3, large: 1.0e+15, part: 0.25, flag: no, dropped: null}
  denyByDefault: true
  networkPolicy: false
  certificates: {lifetime: 1h2m3s, authorityLifetime: 90s}
  users: [{name: a, passwordSecret: {name: login}}, {name: b, admin: true}]
)");
  const Spec want{
      .name = "events",
      .namespace_name = "default",
      .image = "kafka:1",
      .metadata_version = "4.3",
      .deletion_policy = "Delete",
      .controllers = {.replicas = 1, .storage = {.size = "2Gi"}},
      .combined = true,
      .brokers = {5, {"1Ti", "fast"}, R"({"limits":{"cpu":1}})", "-Xmx1g", R"({"spec":{"a":null}})"},
      .drain_bytes_per_second = 5'000'000'000,
      .config = {{"text", "010"},
                 {"whole", "3"},
                 {"large", "1000000000000000"},
                 {"part", "0.25"},
                 {"flag", "false"}},
      .deny_by_default = true,
      .network_policy = false,
      .certificate_seconds = 3723,
      .authority_seconds = 90,
      .users = {{"a", "login", "password", false}, {"b", "", "", true}},
      .listeners = {{.name = "apps", .type = "internal", .port = 9092}}};
  EXPECT_EQ(spec, want);
}

TEST(Schema, ReadsEveryFieldOfAListener) {
  const Spec spec = spec_from_yaml(R"(
  listeners:
  - {name: a, type: loadBalancer, port: 1, tls: true, insecure: true, advertisedHost: h, advertisedPort: 2, basePort: 3,
     authentication: {type: custom, mechanism: PLAIN, config: {k: 1}, secretName: s},
     certificate: {secretName: c, extraNames: [e]}, annotations: {a: b}, labels: {c: d}, className: class,
     sourceRanges: [r], trafficPolicy: Local, ipFamilies: [IPv6], ipFamilyPolicy: SingleStack, allocateNodePorts: false,
     sharedIP: ip, nodeAddress: {types: [Hostname], ipFamily: IPv4, cidr: net, label: l, annotation: note},
     gateway: {name: g, namespace: space, sectionName: section}, maxConnections: 4, maxConnectionRate: 5,
     settleSeconds: 6, allowedPeers: [{podSelector: {}}],
     bootstrap: {enabled: false, host: boot, port: 7, nodePort: 8, loadBalancerIP: lb, externalIPs: [x],
                 annotations: {e: f}, labels: {g: h}},
     brokers: [{id: 9, advertisedHost: nine, advertisedPort: 10}]}
)");
  const Listener want{.name = "a",
                      .type = "loadBalancer",
                      .port = 1,
                      .tls = true,
                      .insecure = true,
                      .authentication = {"custom", "PLAIN", {{"k", "1"}}, "s"},
                      .certificate = {"c", {"e"}},
                      .advertised_host = "h",
                      .advertised_port = 2,
                      .base_port = 3,
                      .annotations = {{"a", "b"}},
                      .labels = {{"c", "d"}},
                      .class_name = "class",
                      .source_ranges = {"r"},
                      .traffic_policy = "Local",
                      .ip_families = {"IPv6"},
                      .ip_family_policy = "SingleStack",
                      .allocate_node_ports = false,
                      .shared_ip = "ip",
                      .node_address = {{"Hostname"}, "IPv4", "net", "l", "note"},
                      .gateway = {"g", "space", "section"},
                      .max_connections = 4,
                      .max_connection_rate = 5,
                      .settle_seconds = 6,
                      .allowed_peers_json = R"([{"podSelector":{}}])",
                      .bootstrap_enabled = false,
                      .bootstrap = {"boot", 7, 8, "lb", {"x"}, {{"e", "f"}}, {{"g", "h"}}},
                      .brokers = {{9, {.host = "nine", .port = 10}}}};
  EXPECT_EQ(spec.listeners, std::vector{want});
}

TEST(Schema, ExistingReplacesThePools) {
  const Spec spec = spec_from_yaml(
      "{existing: {statefulSet: k, nodeIdOffset: 1, restartPods: true, admin: {port: 2, secretName: s}}}");
  EXPECT_EQ(spec.existing, (Existing{"k", 1, true, 2, "s"}));
  EXPECT_EQ(spec.brokers, Pool{});
  EXPECT_EQ(spec.controllers, Pool{});
}

TEST(Schema, SaysWhatWasMeant) {
  const std::pair<const char*, const char*> cases[] = {
      {"{listners: []}", "spec.listners: unknown field; did you mean listeners?"},
      {"{certificates: {days: 1}}",
       "spec.certificates.days: unknown field; use one of authorityLifetime, lifetime"},
      {"{listeners: [{name: a, port: 1, type: cluster-ip}]}",
       R"(spec.listeners[0].type: "cluster-ip" is not supported; did you mean clusterIP?)"},
      {"{metadataVersion: 4.3}", "spec.metadataVersion: this is a number; put it in quotes"},
      {"{brokers: {replicas: '3'}}", "spec.brokers.replicas: this is text; remove the quotes"},
      {"{brokers: {replicas: 1e30}}", "spec.brokers.replicas: this is a number; write a whole number"},
      {"{users: {name: a}}", "spec.users: this is a map; write a list"},
  };
  for (const auto& [spec, want] : cases) {
    const auto problems = check_manifest(manifest_with_spec(spec));
    ASSERT_EQ(problems.size(), 1) << spec;
    EXPECT_EQ(describe(problems.front()), want);
  }
}

TEST(Schema, RefusesWhatIsNoKafkaCluster) {
  for (const char* text :
       {"[]", "3", "null", "{}", R"({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}})"}) {
    EXPECT_FALSE(check_manifest(Json::parse(text)).empty()) << text;
  }
}

TEST(Schema, TheCrdKnowsEveryListenerType) {
  for (const ListenerType& type : listener_types()) {
    const std::string spec = "{listeners: [{name: a, port: 1, type: " + std::string(type.name) + "}]}";
    for (const Problem& problem : check_manifest(manifest_with_spec(spec))) {
      EXPECT_NE(problem.where, "spec.listeners[0].type") << type.name;
    }
  }
}

}  // namespace
}  // namespace herald::listeners

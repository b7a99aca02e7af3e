// What running clusters depend on. A new digest here restarts their nodes when Herald is upgraded, and a
// stored text that no longer reads the same is state that they lose. Add cases; do not edit these.
#include "cluster/credentials/keyring.h"
#include "cluster/manifests/workloads.h"
#include "tests/unit/cluster/scene.h"

namespace herald::cluster {
namespace {

using Upgrade = Scene;

// Fields may be added, so only those that were stored are compared.
void expect_fields_kept(const std::string& stored, const std::string& rewritten) {
  const Json before = Json::parse(stored).flatten();
  const Json after = Json::parse(rewritten).flatten();
  for (const auto& field : before.items())
    EXPECT_EQ(dump(at(after, field.key())), dump(field.value())) << field.key();
}

constexpr const char* full_spec = R"({
  "image": "kafka:1", "denyByDefault": true, "config": {"num.partitions": 3, "auto.create.topics.enable": false},
  "controllers": {"replicas": 1, "combined": true},
  "brokers": {"replicas": 1, "jvmOptions": "-Xss1m", "resources": {"limits": {"memory": "2Gi"}},
              "podTemplate": {"spec": {"priorityClassName": "high"}}},
  "listeners": [
    {"name": "a", "type": "hostPort", "port": 9094, "tls": true, "authentication": {"type": "scram-sha-512"}, "maxConnections": 9},
    {"name": "b-c", "type": "clusterIP", "port": 9095, "tls": true, "authentication": {"type": "tls"}},
    {"name": "d", "type": "localhost", "port": 9096, "basePort": 19092,
     "authentication": {"type": "custom", "mechanism": "PLAIN", "config": {"sasl.x": "y"}}}]})";

TEST_F(Upgrade, KeepsRevisionsAndTemplateDigests) {
  const struct {
    const char* spec;
    int id;
    const char* digests;  // settings, addresses, request, template, and each address's recipe
  } cases[] = {
      {"{}", 9000, "e874a8a5e9d9 e3b0c44298fc e3b0c44298fc fe81e6c5d870"},
      {"{}", 0, "5cb04737e2bd 0f04f2839b9a e3b0c44298fc fe81e6c5d870 9a07836b27ad"},
      {full_spec, 0,
       "11dd840ffc78 16a5396d90db e3b0c44298fc d82e0879223f b5f94afa13da 4810eb184224 562ce2eb9f27"},
  };
  for (const auto& each : cases) {
    world = make_world(each.spec);
    ASSERT_EQ(describe(world.cluster->problems), "");
    world.nodes["n"] = std::make_shared<listeners::NodeFacts>(
        listeners::NodeFacts{"n", {{"InternalIP", "10.0.0.1"}}, {{"topology.kubernetes.io/zone", "east"}}});
    reconcile();
    start(each.id);
    const listeners::Plan stored = plan(each.id);
    std::string digests = stored.revision.settings + " " + stored.revision.addresses + " " +
                          stored.revision.request + " " +
                          world.find<Pod>(Kind::pod, pod_name(each.id))->template_digest;
    for (const auto& address : stored.addresses) digests += " " + address.second.recipe;
    EXPECT_EQ(digests, each.digests) << listeners::write_plan(stored);
  }
}

TEST_F(Upgrade, KeepsTheDigestsOfFiles) {
  const StringMap files{
      {"internal.pem", "a"}, {"internal-ca.pem", "b"}, {"listener.x.pem", "c"}, {"issued.json", "d"}};
  EXPECT_EQ(listeners::internal_files_digest(files), "55b4bbad6266");
  EXPECT_EQ(listeners::listener_files_digest(files), "02c35d8783bb");
}

TEST_F(Upgrade, OfTheSidecarOrTheDefaultImageRestartsNothing) {
  reconcile();
  start(0);
  world.installation.sidecar_image = "herald:2";
  world.installation.kafka_image = "apache/kafka:5";
  reconcile();
  EXPECT_EQ(outdated(0), "");
  EXPECT_THAT(dump(manifest(Kind::stateful_set, "events-broker").body), testing::HasSubstr("herald:2"));
}

TEST_F(Upgrade, ReadsAStoredRecord) {
  const char* text =
      R"({"version": 1, "cluster_id": "ID", "salt": "salt", "cluster_uid": "uid", "created": 1800000000,
    "combined": true, "replication_factor": 3, "image": "kafka:1", "accepted_spec": "{}", "restart_request": "1",
    "initial_controllers": "0@host:9090:dir", "founding_claims": [[0, "claim"]], "brokers": 5, "controllers": 3,
    "joined": [[0, "signature"]], "node_ports": {"events-x-0": 30000},
    "listeners": {"x": {"published": true, "bootstrap": [{"host": "kafka", "port": 9094}]}},
    "turn": {"id": 1, "pod_uid": "pod", "reachable": ["x"]}, "cordoned": [4], "stopped_from": 4,
    "moves": [{"topic": "t", "partition": 1, "from": [4], "to": [0]}], "users": {"app": "digest"},
    "acls": [{"type": 2, "name": "*", "pattern": 4, "principal": "User:app", "host": "h", "operation": 8, "permission": 2}]})";
  expect_fields_kept(text, write_record(read_record(text)));
  EXPECT_TRUE(read_record(R"({"version": 1, "a later field": 1})") == Record{});
  EXPECT_THROW(read_record(R"({"version": 2})"), Error);
}

TEST_F(Upgrade, ReadsAStoredPlanAndReport) {
  const char* text = R"({"version": 1, "node_id": 1, "host": "host", "waiting": "why",
    "revision": {"settings": "s", "addresses": "a", "request": "r"}, "settings": {"k": "v"},
    "secret_settings": {"x": "settings.x"}, "jvm_options": "-Xss1m", "restart_request": "1",
    "addresses": {"x": {"endpoint": {"host": "b1", "port": 9094}, "recipe": "recipe", "node_bound": true}},
    "rack": "east", "node": "n", "start_settings": {"l": "w"}, "cluster_id": "ID", "metadata_version": "4.1",
    "initial_controllers": "1@host:9090:dir", "founding_pod_uid": "pod"})";
  expect_fields_kept(text, listeners::write_plan(listeners::read_plan(text)));
  EXPECT_TRUE(listeners::read_plan(R"({"version": 1, "a later field": 1})") == listeners::Plan{});
  EXPECT_THROW(listeners::read_plan(R"({"version": 2})"), Error);

  const char* report = R"({"revision": {"settings": "s", "addresses": "a", "request": "r"},
    "internal_files": "i", "listener_files": "l", "problem": "p"})";
  expect_fields_kept(report, listeners::write_report(listeners::read_report(report)));
}

TEST_F(Upgrade, ReadsStoredAuthoritiesAndIssuedCertificates) {
  const char* text = R"({"current": {"pair": {"certificate": "A", "key": "a"}, "made": 1, "expires": 2},
    "next": {"pair": {"certificate": "B", "key": "b"}, "made": 3, "expires": 4},
    "previous": "C", "changed": 5, "request": "1"})";
  const Authorities authorities = read_authorities({{"internal", text}});
  expect_fields_kept(text, write_authorities(authorities).at("internal"));
  EXPECT_EQ(authorities.at(internal_authority).bundle(), "ABC");

  // The issuer is the start of the SHA-256 of "A".
  const char* notes =
      R"({"internal.pem": {"issuer": "559aead08264", "names": ["host"], "made": 1, "expires": 2}})";
  Keyring keyring({{"internal.pem", "kept"}, {"issued.json", notes}});
  keyring.keep_issued("internal.pem", authorities.at(internal_authority), {.names = {"host"}}, world.now);
  EXPECT_EQ(keyring.get("internal.pem"), "kept");
  expect_fields_kept(notes, keyring.data().at("issued.json"));
}

}  // namespace
}  // namespace herald::cluster

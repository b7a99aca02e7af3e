#include "cluster/manifests/pod_template.h"
#include "listeners/kafka_rules.h"
#include "tests/unit/cluster/scene.h"
#include "tests/unit/listeners/random_cluster.h"

namespace herald::cluster {
namespace {

using Formation = Scene;
using Plans = Scene;
using Leftovers = Scene;

constexpr const char* balanced_spec = R"({"brokers": {"replicas": 1},
  "listeners": [{"name": "x", "type": "loadBalancer", "port": 9094, "insecure": true}]})";
constexpr const char* node_port_spec = R"({"brokers": {"replicas": 1},
  "listeners": [{"name": "x", "type": "nodePort", "port": 9094, "insecure": true}]})";

TEST_F(Formation, NamesTheFoundingPodOnceItHasAClaim) {
  put_pod(9000, {.uid = "first", .node = "n"});
  reconcile();
  EXPECT_THAT(plan(9000).initial_controllers, testing::MatchesRegex("9000@.*,9001@.*,9002@.*"));
  EXPECT_EQ(plan(9000).founding_pod_uid, "");
  put_claim(9000, {"claim"});
  reconcile();
  EXPECT_EQ(plan(9000).founding_pod_uid, "first");
  EXPECT_EQ(decision.plans.at(0).wanted.initial_controllers, "");
}

TEST_F(Formation, LetsBrokersGoWithNoDrainUntilThereIsAQuorum) {
  const auto brokers = [this] {
    return world.find<StatefulSet>(Kind::stateful_set, "events-broker")->replicas;
  };
  reconcile();
  wish(R"({"brokers": {"replicas": 2}})");
  reconcile();
  EXPECT_EQ(brokers(), 2);
  start(9000);
  wish(R"({"brokers": {"replicas": 1}})");
  reconcile();
  EXPECT_EQ(brokers(), 2);
}

TEST_F(Formation, IsClosedToAFounderThatLostItsDisk) {
  reconcile();
  for (const int id : {9000, 9001}) {
    put_claim(id, {"claim"});
    put_pod(id, {.uid = "first", .node = "n", .report = listeners::Report{}});
  }
  reconcile();
  put_claim(9000, {"another"});
  put_pod(9000, {.uid = "second", .node = "n"});
  reconcile();
  EXPECT_EQ(plan(9000).initial_controllers, "");
  EXPECT_NE(plan(9001).initial_controllers, "");
}

TEST_F(Formation, EndsWithTheFirstQuorumAndIsNotRepeatedOnOldVolumes) {
  reconcile();
  start(9000);
  const std::string cluster_id = plan(9000).cluster_id;
  auto again = std::make_shared<KafkaCluster>(*world.cluster);
  again->uid = "created again";
  world.cluster = again;
  put_pod(9000, {.uid = "second", .node = "n"});
  reconcile();
  EXPECT_EQ(plan(9000).initial_controllers, "");
  EXPECT_EQ(plan(9000).cluster_id, cluster_id);
}

TEST_F(Formation, IsHeldByVolumesWithoutAnIdentity) {
  put_claim(4, {"claim"});
  reconcile();
  EXPECT_THAT(condition("Ready"), testing::StartsWith("Secret/events-identity: it is missing"));
  EXPECT_EQ(world.objects.size(), 1);

  world.objects[{Kind::secret, "events-identity"}] = make_object(Secret{{{"cluster-id", "ID\n"}}});
  reconcile();
  EXPECT_EQ(decision.plans.at(4).wanted.cluster_id, "ID");
  EXPECT_EQ(decision.plans.at(9000).wanted.initial_controllers, "");
}

TEST_F(Formation, IsHeldByARecordOfAnotherLayoutOrVersion) {
  reconcile();
  put_claim(0, {"claim"});
  wish(R"({"controllers": {"combined": true}})");
  reconcile();
  EXPECT_THAT(condition("Ready"), testing::HasSubstr("combined: false and replicas: 3"));
  world.objects[{Kind::secret, "events-identity"}] =
      make_object(Secret{{{"record.json", R"({"version": 2})"}}});
  reconcile();
  EXPECT_THAT(condition("Ready"), testing::HasSubstr("it has version 2"));
  EXPECT_TRUE(decision.foundations.empty());
}

TEST_F(Plans, WaitHalfAMinuteForTheFirstAddresses) {
  wish(balanced_spec);
  put_pod(0, {.node = "n"});
  reconcile();
  EXPECT_THAT(plan(0).waiting, testing::HasSubstr("up to 30 s"));
  world.now += std::chrono::seconds(30);
  reconcile();
  EXPECT_EQ(plan(0).waiting, "");
  EXPECT_TRUE(plan(0).addresses.empty());
}

TEST_F(Plans, KeepAnAddressThroughAGapAndRestartNothingIfItComesBack) {
  wish(balanced_spec);
  reconcile();
  assign("events-x-0", {.balancer_names = {"one"}});
  start(0);
  const std::pair<Strings, bool> changes[] = {{{}, false}, {{"two"}, true}, {{"one"}, false}};
  for (const auto& [names, restarts] : changes) {
    assign("events-x-0", {.balancer_names = names});
    reconcile();
    EXPECT_EQ(outdated(0), restarts ? "its address or rack changed" : "");
    EXPECT_EQ(plan(0).addresses.at("x").endpoint.host, restarts ? "two" : "one");
  }
}

TEST_F(Plans, NeverCarryANodesAddressToAnother) {
  wish(node_port_spec);
  put_node("n", "10.0.0.1");
  put_node("bare", "");
  reconcile();
  assign("events-x-0", {.node_port = 30000});
  start(0);
  put_pod(0, {.uid = "moved", .node = "bare"});
  reconcile();
  EXPECT_THAT(plan(0).waiting, testing::HasSubstr("Node/bare"));
  put_node("bare", "10.0.0.2");
  reconcile();
  EXPECT_EQ(to_string(plan(0).addresses.at("x").endpoint), "10.0.0.2:30000");

  world.objects.erase({Kind::service, "events-x-0"});
  reconcile();
  EXPECT_EQ(manifest(Kind::service, "events-x-0").on_creation.at("spec").at("ports").at(0).at("nodePort"),
            30000);
}

TEST_F(Plans, StopNoBrokerThatCouldNotStartAgain) {
  wish(
      R"({"brokers": {"replicas": 2}, "listeners": [{"name": "x", "type": "loadBalancer", "port": 9094, "insecure": true}]})");
  reconcile();
  assign("events-x-0", {.balancer_names = {"zero"}});
  assign("events-x-1", {.balancer_names = {"one"}});
  start(1);
  assign("events-x-0", {.balancer_names = {"one"}});
  assign("events-x-1", {});
  auto upgraded = std::make_shared<KafkaCluster>(*world.cluster);
  upgraded->spec.image = "another";
  world.cluster = upgraded;
  reconcile();
  ASSERT_NE(plan(1).waiting, "");
  EXPECT_EQ(outdated(1), "");
}

TEST_F(Plans, WaitForTheirTurnFromTheFirstStartOn) {
  put_pod(0, {.node = "n"});
  reconcile();
  const auto before = plan(0);
  const std::string pod_template = text_at(manifest(Kind::stateful_set, "events-broker").body, "spec",
                                           "template", "metadata", "annotations", annotation::pod_template);
  put_pod(0, {.node = "n",
              .template_digest = pod_template,
              .report = listeners::Report{before.revision},
              .running = true});
  wish(R"({"config": {"num.io.threads": 0}})");
  reconcile();
  EXPECT_EQ(plan(0).settings, before.settings);
}

TEST_F(Plans, StayAsTheyAreUnderARefusedSpec) {
  reconcile();
  start(0);
  const auto before = plan(0);
  wish(R"({"config": {"listeners": "x", "num.partitions": 2}, "listeners": []})");
  reconcile();
  EXPECT_THAT(condition("Accepted"), testing::HasSubstr("config[listeners]"));
  EXPECT_TRUE(decision.plans.at(0).wanted == before);
}

TEST_F(Leftovers, OfAListenerStayUntilNoBrokerAdvertisesIt) {
  wish(balanced_spec);
  reconcile();
  assign("events-x-0", {.balancer_names = {"one"}});
  start(0);
  wish(R"({"brokers": {"replicas": 1}})");
  reconcile();
  EXPECT_FALSE(exists(Kind::service, "events-x-bootstrap"));
  EXPECT_TRUE(exists(Kind::service, "events-x-0"));
  start(0);
  EXPECT_FALSE(exists(Kind::service, "events-x-0"));
}

TEST_F(Leftovers, AreOnlyWhatHeraldOwns) {
  const std::pair<ObjectKey, Object> objects[] = {
      {{Kind::config_map, "ours"}, {.managed = true, .owner_uid = "uid"}},
      {{Kind::config_map, "unmanaged"}, {.owner_uid = "uid"}},
      {{Kind::config_map, "another's"}, {.managed = true, .owner_uid = "other"}},
      {{Kind::secret, "retained"}, {.managed = true}},
      {{Kind::claim, "volume"}, {.managed = true}}};
  for (const auto& [key, object] : objects) world.objects[key] = std::make_shared<Object>(object);
  EXPECT_TRUE(decide(world).removals == std::vector{objects[0].first});
}

TEST_F(Leftovers, ClaimsOnlyGrow) {
  wish(R"({"brokers": {"storage": {"size": "2Gi"}}})");
  reconcile();
  put_claim(0, {"a", "2G", true});
  put_claim(1, {"b", "2048Mi", true});
  put_claim(2, {"c", "1Gi", false});
  put_claim(9000, {"d", "1Pi", true});
  EXPECT_EQ(decide(world).claim_sizes, (StringMap{{"data-events-broker-0", "2Gi"}}));
}

TEST(Overlay, MergesObjectsAndNamedItems) {
  const std::array<const char*, 3> cases[] = {
      {R"({"a": {"b": 1, "c": 2}})", R"({"a": {"b": null, "d": 3}})", R"({"a": {"c": 2, "d": 3}})"},
      {R"([{"name": "a", "x": 1}, {"name": "b"}])", R"([{"name": "c"}, {"name": "a", "y": 2}])",
       R"([{"name": "a", "x": 1, "y": 2}, {"name": "b"}, {"name": "c"}])"},
      {R"(["a", "b"])", R"(["name"])", R"(["name"])"},
      {R"([{"name": "a"}])", "[]", "[]"},
      {R"({"a": 1})", R"({"a": {"b": 2}})", R"({"a": {"b": 2}})"},
  };
  for (const auto& [base, patch, expected] : cases) {
    Json merged = Json::parse(base);
    overlay(merged, Json::parse(patch));
    EXPECT_EQ(dump(merged), dump(Json::parse(expected)));
  }
}

TEST(PlansAtRandom, PassKafkasRulesAndOutlastScalingAndReordering) {
  const World world = make_world();
  int with_listeners = 0;
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Context context{world, listeners::random_spec(dice)};
    auto& spec = context.spec;
    context.facts = listeners::random_facts(dice, spec);
    context.record.controllers = spec.controllers.replicas;
    const auto plans_for = [&](int brokers) {
      context.record.brokers = spec.brokers.replicas = brokers;
      context.addresses = listeners::derive(spec, context.facts, brokers);
      return make_plans(context, {});
    };
    plans_for(spec.brokers.replicas);
    activate_listeners(context);
    const auto before = plans_for(spec.brokers.replicas);
    if (!spec.combined) context.record.controllers = spec.controllers.replicas += 2;
    // The order decides only who gets an address that two listeners claim.
    if (context.record.listeners.size() == spec.listeners.size()) std::ranges::reverse(spec.listeners);
    for (const auto& [id, plans] : plans_for(spec.brokers.replicas + 1)) {
      const listeners::Plan& plan = plans.wanted;
      ASSERT_TRUE(!before.contains(id) || before.at(id).wanted.revision == plan.revision) << id;
      if (!plan.waiting.empty()) continue;
      with_listeners += plan.addresses.empty() ? 0 : 1;
      for (const auto& finding : listeners::check_listener_rules(listeners::server_properties(plan)))
        FAIL() << id << ": " << finding.cause;
    }
  }
  EXPECT_GT(with_listeners, 200);
}

}  // namespace
}  // namespace herald::cluster

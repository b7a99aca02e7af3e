#include <fmt/core.h>
#include <gmock/gmock.h>

#include "kafka/access.h"
#include "kafka/configs.h"
#include "kafka/metadata.h"
#include "kafka/partitions.h"
#include "kafka/quorum.h"
#include "node.h"

namespace herald::kafka {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

ErrorCode rejection(const std::function<void()>& call) {
  try {
    call();
  } catch (const Failure& failure) {
    EXPECT_EQ(failure.kind(), FailureKind::rejected) << failure.what();
    return failure.code();
  }
  return ErrorCode::none;
}

class Calls : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    TestNode::get().tool("kafka-topics.sh", "--create --topic orders --partitions 3");
    Connection connection = TestNode::get().connect();
    ASSERT_TRUE(eventually([&] { return !metadata(connection, all_topics).topics.empty(); }));
  }

  ConfigValue setting(const Resource& resource, const std::string& key) {
    return describe_configs(broker, {resource}, {key}).at(0).values[key];
  }

  TestNode& node = TestNode::get();
  Connection broker = node.connect();
  Connection controller = node.connect("CONTROLLER");
};

TEST_F(Calls, MetadataListsBrokersAndPartitions) {
  const Metadata all = metadata(broker, all_topics);
  EXPECT_EQ(all.cluster_id, node.cluster_id);
  EXPECT_THAT(all.brokers, ElementsAre(Node{1, node.address("PLAIN"), "west"}));
  ASSERT_EQ(all.topics.size(), 1);
  EXPECT_EQ(all.topics[0].name, "orders");
  ASSERT_EQ(all.topics[0].partitions.size(), 3);
  const Partition& partition = all.topics[0].partitions[0];
  EXPECT_EQ(partition.leader, 1);
  EXPECT_THAT(partition.replicas, ElementsAre(1));
  EXPECT_THAT(partition.in_sync, ElementsAre(1));
  EXPECT_THAT(partition.offline, IsEmpty());
  EXPECT_THAT(metadata(broker, no_topics).topics, IsEmpty());
}

TEST_F(Calls, MetadataCreatesNoTopic) {
  EXPECT_EQ(metadata(broker, std::vector<std::string>{"absent"}).topics.at(0).error,
            ErrorCode::unknown_topic_or_partition);
  EXPECT_THAT(output_of("kcat -L -m 60 -b " + to_string(node.address("PLAIN"))), HasSubstr(" 1 topics:"));
}

TEST_F(Calls, DescribeClusterAnswersForTheListenersRole) {
  EXPECT_THAT(describe_cluster(broker).nodes, ElementsAre(Node{1, node.address("PLAIN"), "west"}));
  const Cluster controllers = describe_cluster(controller, Endpoints::controllers);
  EXPECT_EQ(controllers.id, node.cluster_id);
  EXPECT_EQ(controllers.controller, 1);
  EXPECT_EQ(rejection([&] { describe_cluster(controller); }), ErrorCode::mismatched_endpoint_type);
}

TEST_F(Calls, ACallThatIsNotServedLeavesTheConnectionUsable) {
  EXPECT_THAT([&] { metadata(controller, no_topics); },
              testing::Throws<Failure>(testing::Property(&Failure::kind, FailureKind::unsupported)));
  EXPECT_EQ(describe_quorum(controller).leader, 1);
}

TEST_F(Calls, DescribeConfigsGivesEachResourcesOutcomeInOrder) {
  const auto configs =
      describe_configs(broker, {Resource::broker(2), Resource::topic("absent"), Resource::broker(1)},
                       {"broker.rack", "num.io.threads"});
  ASSERT_EQ(configs.size(), 3);
  EXPECT_EQ(configs[0].outcome.code, ErrorCode::invalid_request);
  EXPECT_EQ(configs[1].outcome.code, ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(configs[2].values.size(), 2);
  EXPECT_EQ(configs[2].values.at("broker.rack").value, "west");
  EXPECT_EQ(configs[2].values.at("broker.rack").source, ConfigSource::file);
  EXPECT_EQ(configs[2].values.at("num.io.threads").source, ConfigSource::built_in);
  EXPECT_GT(describe_configs(controller, {Resource::broker(1)}).at(0).values.size(), 100);
}

TEST_F(Calls, AlterConfigsSetsAppendsSubtractsAndRemoves) {
  using enum ConfigEdit::Operation;
  const Resource topic = Resource::topic("orders");
  const std::string list = "leader.replication.throttled.replicas";
  alter_configs(broker, {{topic, {{list, "0:1,1:1"}}},
                         {Resource::topic("absent"), {{list, "0:1"}}},
                         {Resource::broker(1), {{"log.cleaner.backoff.ms", "20000"}}},
                         {Resource::cluster_default(), {{"log.retention.ms", "123456789"}}}});
  alter_configs(controller, {{topic, {{list, "2:1", append}}}});
  alter_configs(broker, {{topic, {{list, "0:1", subtract}}}});
  ASSERT_TRUE(eventually([&] { return setting(topic, list).value == "1:1,2:1"; }));
  EXPECT_EQ(setting(topic, list).source, ConfigSource::topic);
  EXPECT_EQ(setting(Resource::cluster_default(), "log.retention.ms").value, "123456789");
  EXPECT_TRUE(eventually([&] {
    return setting(Resource::broker(1), "log.cleaner.backoff.ms").source == ConfigSource::dynamic_broker &&
           setting(topic, "retention.ms").source == ConfigSource::cluster_default;
  }));

  alter_configs(broker, {{topic, {{list, "", remove}}}});
  EXPECT_TRUE(eventually([&] { return setting(topic, list).source == ConfigSource::built_in; }));
  EXPECT_EQ(rejection([&] { alter_configs(broker, {{topic, {{"retention.ms", "soon"}}}}); }),
            ErrorCode::invalid_config);
}

TEST_F(Calls, ElectionsAndReassignmentsReportOnlyRealFailures) {
  const TopicPartition first{"orders", 0};
  const TopicPartition second{"orders", 1};
  const TopicPartition absent{"orders", 7};
  const PartitionFailures elections = elect_preferred_leaders(broker, {first, absent});
  ASSERT_EQ(elections.size(), 1);
  EXPECT_EQ(elections.at(absent).code, ErrorCode::unknown_topic_or_partition);

  EXPECT_THAT(alter_reassignments(broker, {{first, std::vector{1}}, {second, cancel_reassignment}}),
              IsEmpty());
  EXPECT_EQ(alter_reassignments(controller, {{first, std::vector{1, 5}}}).at(first).code,
            ErrorCode::invalid_replica_assignment);
  EXPECT_THAT(list_reassignments(broker), IsEmpty());
}

TEST_F(Calls, AMoveToAStoppedBrokerIsListedUntilCancelled) {
  node.register_stopped_broker(2);
  ASSERT_TRUE(eventually([&] { return describe_cluster(broker).nodes.size() == 2; }));
  EXPECT_THAT(describe_cluster(broker).nodes,
              testing::Contains(Node{2, {"stopped.invalid", 9092}, "", true}));
  EXPECT_EQ(metadata(broker, no_topics).brokers.size(), 1);

  const TopicPartition moved{"orders", 2};
  EXPECT_THAT(alter_reassignments(broker, {{moved, std::vector{2}}}), IsEmpty());
  const auto moves = list_reassignments(controller);
  ASSERT_EQ(moves.size(), 1);
  EXPECT_EQ(moves[0].partition, moved);
  EXPECT_THAT(moves[0].replicas, ElementsAre(2, 1));
  EXPECT_THAT(moves[0].adding, ElementsAre(2));
  EXPECT_THAT(moves[0].removing, ElementsAre(1));
  EXPECT_THAT(alter_reassignments(broker, {{moved, cancel_reassignment}}), IsEmpty());
  EXPECT_THAT(list_reassignments(broker), IsEmpty());

  unregister_broker(broker, 2);
  unregister_broker(broker, 2);
  EXPECT_TRUE(eventually([&] { return describe_cluster(broker).nodes.size() == 1; }));
}

TEST_F(Calls, DescribeQuorumMatchesTheDisk) {
  const Quorum quorum = describe_quorum(broker);
  EXPECT_EQ(quorum.leader, 1);
  ASSERT_EQ(quorum.voters.size(), 1);
  const QuorumReplica& voter = quorum.voters[0];
  EXPECT_THAT(output_of("cat " + (node.directory / "data/meta.properties").string()),
              HasSubstr("directory.id=" + voter.directory_id + "\n"));
  EXPECT_GT(quorum.high_watermark, 0);
  EXPECT_GE(voter.end_offset, quorum.high_watermark);
  EXPECT_GT(voter.last_caught_up_ms, 1'700'000'000'000);
  EXPECT_EQ(quorum.endpoints.at(1).at("CONTROLLER"), node.address("CONTROLLER"));
}

TEST_F(Calls, VoterChangesReachTheQuorumsOwnChecks) {
  const std::string directory = describe_quorum(broker).voters.at(0).directory_id;
  EXPECT_EQ(
      rejection([&] { add_raft_voter(broker, 1, directory, {{"CONTROLLER", node.address("CONTROLLER")}}); }),
      ErrorCode::duplicate_voter);
  EXPECT_EQ(rejection([&] { remove_raft_voter(controller, 2, directory); }), ErrorCode::voter_not_found);
}

TEST_F(Calls, UpdateFeaturesRaisesTheMetadataVersion) {
  const ApiVersions before = broker.versions();
  EXPECT_EQ(before.finalized_features.at("kraft.version"), 1);
  EXPECT_EQ(before.supported_features.at("kraft.version").min, 0);
  const auto next = static_cast<std::int16_t>(before.finalized_features.at("metadata.version") + 1);
  update_features(broker, {{"metadata.version", next}});
  EXPECT_TRUE(
      eventually([&] { return api_versions(broker).finalized_features.at("metadata.version") == next; }));
  EXPECT_THAT(node.tool("kafka-features.sh", "describe"), ContainsRegex("FinalizedVersionLevel: 4.0-IV0"));
  EXPECT_EQ(rejection([&] { update_features(broker, {{"metadata.version", 999}}); }),
            ErrorCode::invalid_update_version);
}

TEST_F(Calls, AclsAreCreatedListedAndDeletedExactly) {
  const Acl cluster{.principal = "User:admin", .operation = Acl::Operation::alter_configs};
  const Acl topics{Acl::Type::topic,     "pay", Acl::Pattern::prefixed, "User:*", "*", Acl::Operation::write,
                   Acl::Permission::deny};
  create_acls(broker, {cluster, topics});
  ASSERT_TRUE(eventually([&] { return describe_acls(broker).size() == 2; }));
  EXPECT_THAT(describe_acls(controller), testing::UnorderedElementsAre(cluster, topics));
  const std::string listed = node.tool("kafka-acls.sh", "--list");
  EXPECT_THAT(listed, HasSubstr("resourceType=TOPIC, name=pay, patternType=PREFIXED"));
  EXPECT_THAT(listed, HasSubstr("principal=User:*, host=*, operation=WRITE, permissionType=DENY"));
  EXPECT_THAT(listed,
              HasSubstr("principal=User:admin, host=*, operation=ALTER_CONFIGS, permissionType=ALLOW"));

  delete_acls(broker, {topics});
  EXPECT_TRUE(eventually([&] { return describe_acls(broker) == std::vector{cluster}; }));
}

}  // namespace
}  // namespace herald::kafka

#include <gmock/gmock.h>

#include "cluster/steps/metadata_version.h"
#include "cluster/steps/next_step.h"

// What the simulation does not pin: the order of steps, and what the user is told.
namespace herald::cluster {
namespace {

using testing::HasSubstr;

// Three brokers and three controllers, all well.
class Steps : public testing::Test {
 protected:
  Steps() {
    spec.brokers.replicas = spec.controllers.replicas = record.brokers = record.controllers = 3;
    view.quorum = {.leader = 9000};
    view.cluster = {.source = 1, .partitions = PartitionsView{.min_in_sync = {{"t", 2}}}};
    view.cluster->partitions->topics = {{"t", {}, false, {{0, {}, 0, {0, 1, 2}, {0, 1, 2}}}}};
    for (const int id : {9000, 9001, 9002, 0, 1, 2}) {
      const bool broker = id < 9000;
      pods[id] = {.uid = std::to_string(id), .report = listeners::Report{}, .ready = true, .running = true};
      situation.members.push_back({.id = id,
                                   .broker = broker,
                                   .controller = !broker,
                                   .pod = &pods[id],
                                   .joined = true,
                                   .proven = true});
      (broker ? view.quorum->observers : view.quorum->voters)
          .push_back({.id = id, .last_caught_up_ms = 9000});
      if (broker) view.brokers[id] = {};
    }
  }

  Member& member(int id) { return *std::ranges::find(situation.members, id, &Member::id); }
  kafka::Partition& partition() { return view.cluster->partitions->topics[0].partitions[0]; }

  // After the survey that it asks for.
  Verdict verdict(Verdict (*concern)(const Situation&, Record&)) {
    Record scratch = record;
    if (const Verdict first = concern(situation, scratch); first.survey) view.needs = first.needs;
    return concern(situation, record);
  }
  std::string says(Verdict (*concern)(const Situation&, Record&)) {
    const Verdict said = verdict(concern);
    return said.step ? describe(*said.step).message : said.waiting.message;
  }

  listeners::Spec spec;
  Record record;
  View view;
  std::map<int, Pod> pods;
  Situation situation{.spec = spec, .view = &view};
};

TEST_F(Steps, RollControllersFirstAndTheActiveOneLastOfThem) {
  for (Member& each : situation.members) each.outdated = "why";
  for (const int id : {9001, 9002, 9000, 0, 1, 2}) {
    ASSERT_EQ(std::get<Restart>(verdict(roll).step.value()).id, id);
    member(id).outdated.clear();
    pods[id].uid += "'";
  }
  EXPECT_TRUE(verdict(roll).idle());
  EXPECT_EQ(record.turn.id, -1);
}

TEST_F(Steps, NameThePartitionsThatHoldARollOrSufferFromIt) {
  member(0).outdated = "why";
  partition().in_sync = {0, 1};
  EXPECT_EQ(says(roll),
            "broker 0 must restart (why), but these partitions would have too few replicas in sync: t-0");
  partition().replicas = {0, 1};
  EXPECT_THAT(std::get<Restart>(verdict(roll).step.value()).warning, HasSubstr("t-0"));
}

TEST_F(Steps, RestartNoVoterThatTheMajorityNeeds) {
  member(9001).outdated = "why";
  view.quorum->voters[2].last_caught_up_ms = 0;
  EXPECT_THAT(says(roll), HasSubstr("the quorum would lose its majority, as these voters lag: 9002"));
  view.quorum->voters.pop_back();
  EXPECT_EQ(std::get<Restart>(verdict(roll).step.value()).warning, "a quorum of 2 is unavailable meanwhile");
}

TEST_F(Steps, RemoveNoVoterThatTheMajorityNeeds) {
  spec.controllers.replicas = 1;
  EXPECT_EQ(std::get<RemoveVoter>(verdict(keep_voters).step.value()).id, 9002);
  pods[9001].terminating = true;
  EXPECT_EQ(verdict(keep_voters).waiting.reason, "QuorumAtRisk");
  view.quorum->voters[1].last_caught_up_ms = 0;
  EXPECT_EQ(std::get<RemoveVoter>(verdict(keep_voters).step.value()).id, 9001);
}

TEST_F(Steps, TrustNoBrokerThatIsCutOff) {
  member(0).outdated = "why";
  view.quorum->observers[1].last_caught_up_ms = 0;
  EXPECT_EQ(says(roll), "broker 1 has fallen behind the quorum");
  view.quorum.reset();
  EXPECT_EQ(verdict(roll).waiting.reason, "CannotCheck");
}

TEST_F(Steps, LetABrokerRecoverItsLogs) {
  member(0).outdated = "why";
  pods[0].ready = false;
  view.brokers.erase(0);
  EXPECT_TRUE(verdict(replace_broken).idle());
  EXPECT_EQ(verdict(roll).waiting.reason, "Recovering");
  pods[0].running = false;
  EXPECT_EQ(says(replace_broken), "restarting broker 0: why");
}

TEST_F(Steps, GiveNoSecondNodeATemplateThatCannotBeScheduled) {
  situation.now += std::chrono::hours(1);
  record.turn = {.id = 0, .pod_uid = "gone"};
  pods[0] = {.uid = "new", .trouble = "no node fits"};
  member(0).proven = false;
  member(1).outdated = "why";
  pods[1].ready = pods[1].running = false;
  EXPECT_TRUE(verdict(replace_broken).idle());
  EXPECT_EQ(says(roll), "broker 0 is not ready: no node fits");
}

TEST_F(Steps, RollPastANewBrokerThatWaitsForItsAddress) {
  pods[3].uid = "3";
  situation.members.push_back({.id = 3, .broker = true, .pod = &pods[3], .waiting = "no address"});
  member(0).outdated = "why";
  EXPECT_EQ(says(roll), "restarting broker 0: why");
}

TEST_F(Steps, EndATurnOnceTheBrokerIsReachableAndLeads) {
  record.turn = {0, "gone", {"public"}};
  view.reachability[{0, "public"}] = {.address = "b0:9094"};
  partition().leader = 1;
  EXPECT_EQ(says(roll), "waiting for b0:9094 to lead to broker 0 again");
  view.reachability[{0, "public"}].reached = true;
  EXPECT_EQ(says(roll), "handing 1 partition back to the preferred leader");
}

TEST_F(Steps, HoldAScaleDownThatLeavesTooFewBrokers) {
  spec.brokers.replicas = 2;
  spec.config["default.replication.factor"] = "3";
  EXPECT_THAT(says(drain),
              HasSubstr("2 brokers are too few for topic t, setting default.replication.factor;"));
  record.cordoned = {2};
  EXPECT_EQ(says(drain), "clearing the cordon of broker 2");
}

TEST_F(Steps, LeaveOthersUsersAndAclsAlone) {
  const kafka::Acl theirs{.principal = "User:theirs"};
  const kafka::Acl former_admin{.principal = "User:former"};
  view.cluster->acls = {theirs, former_admin};
  record.acls = {former_admin};
  EXPECT_TRUE(std::get<ChangeAcls>(verdict(keep_acls).step.value()).remove == std::vector{former_admin});

  spec.users = {{"same", "secret"}, {"changed", "secret"}, {"secretless", "secret"}};
  record.users = {{"same", "1"}, {"changed", "1"}, {"secretless", "1"}, {"former", "1"}};
  situation.passwords = {{"same", {"", "1"}}, {"changed", {"", "2"}}};
  note_done(verdict(keep_users).step.value(), record);
  EXPECT_EQ(record.users, (StringMap{{"same", "1"}, {"changed", "2"}, {"secretless", "1"}}));
  EXPECT_TRUE(verdict(keep_users).idle());
}

TEST_F(Steps, RaiseTheMetadataVersionOnlyWhenAskedAndSettled) {
  view.cluster->metadata_level = metadata_level("4.1");
  EXPECT_TRUE(verdict(keep_metadata_version).idle());
  spec.metadata_version = "4.0";
  EXPECT_EQ(verdict(keep_metadata_version).waiting.reason, "MetadataVersionHeld");
  spec.metadata_version = "4.2";
  EXPECT_EQ(says(keep_metadata_version), "raising metadata.version to 4.2-IV1");
  member(2).outdated = "why";
  EXPECT_TRUE(verdict(keep_metadata_version).idle());
}

}  // namespace
}  // namespace herald::cluster

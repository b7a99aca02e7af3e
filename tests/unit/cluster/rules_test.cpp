#include <gmock/gmock.h>

#include "cluster/steps/metadata_version.h"
#include "cluster/steps/moves.h"
#include "cluster/steps/safety.h"
#include "tests/unit/listeners/dice.h"

namespace herald::cluster {
namespace {

using Ids = std::vector<int>;

PartitionsView topic_with(const std::vector<Ids>& assignments) {
  PartitionsView view{.topics = {{.name = "t"}}};
  auto& partitions = view.topics[0].partitions;
  for (const Ids& replicas : assignments)
    partitions.push_back(
        {.index = static_cast<int>(partitions.size()), .replicas = replicas, .in_sync = replicas});
  return view;
}

// A letter per broker names its rack. A capital one is fenced.
std::vector<kafka::Node> in_racks(const std::string& racks) {
  std::vector<kafka::Node> nodes;
  for (const char rack : racks) {
    nodes.push_back({.id = static_cast<int>(nodes.size()),
                     .rack = {static_cast<char>(std::tolower(rack))},
                     .fenced = std::isupper(rack) != 0});
  }
  return nodes;
}

TEST(Safety, JudgesAPartitionByItsMinimum) {
  const struct {
    const char* verdict;
    Ids replicas;
    Ids in_sync;
    int minimum;  // 0 for unknown
    std::set<int> absent;
  } cases[] = {
      {"safe", {0, 1, 2}, {0, 1, 2}, 2},
      {"safe", {0, 1, 2}, {0, 1}, 1},
      {"safe", {0, 1, 2}, {1}, 2},
      {"safe", {1}, {1}, 1},
      {"safe", {0, 1, 2}, {0, 1, 2}, 2, {0, 3}},
      {"blocking", {0, 1, 2}, {0, 1}, 2},
      {"blocking", {0, 1, 2}, {0}, 1},
      {"blocking", {0, 1, 2}, {0, 1, 2}, 2, {1}},
      {"blocking", {0, 1}, {0}, 2},
      {"blocking", {0, 1, 2}, {0, 1}, 0},
      {"unprotected", {0}, {0}, 1},
      {"unprotected", {0}, {0}, 2},
      {"unprotected", {0, 1}, {0, 1}, 2},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(&each - cases);
    PartitionsView view = topic_with({each.replicas});
    view.topics[0].partitions[0].in_sync = each.in_sync;
    if (each.minimum != 0) view.min_in_sync["t"] = each.minimum;
    const PartitionRisk risk = risk_of_stopping(view, 0, each.absent);
    const auto named_if = [&](std::string_view verdict) {
      return verdict == each.verdict ? Strings{"t-0"} : Strings{};
    };
    EXPECT_EQ(risk.blocking, named_if("blocking"));
    EXPECT_EQ(risk.unprotected, named_if("unprotected"));
  }
}

TEST(Safety, JudgesVotersByTheLeadersClock) {
  const auto at = [](int id, std::int64_t time) {
    return kafka::QuorumReplica{.id = id, .last_caught_up_ms = time};
  };
  kafka::Quorum quorum{.leader = 1,
                       .voters = {at(1, 5000), at(2, 3001), at(3, 3000), at(4, -1)},
                       .observers = {at(7, 100), at(7, 4900), at(8, 100)}};
  EXPECT_EQ(lagging_voters(quorum, 1, {}), (Strings{"3", "4"}));
  EXPECT_EQ(lagging_voters(quorum, 3, {2}), (Strings{"2", "4"}));
  EXPECT_TRUE(follows_quorum(quorum, 7));
  EXPECT_FALSE(follows_quorum(quorum, 8));
  EXPECT_FALSE(is_voter(quorum, 7));
  quorum.leader = -1;
  EXPECT_FALSE(follows_quorum(quorum, 1));
}

TEST(Moves, ReplaceOnlyTheReplicasThatLeave) {
  const struct {
    const char* racks;
    int staying;
    Ids from;
    Ids to;  // empty for no move
  } cases[] = {
      {"aaaa", 3, {0, 1, 2}, {}},         {"aaaa", 3, {3, 0, 1}, {2, 0, 1}},
      {"abacc", 4, {0, 1, 4}, {0, 1, 3}}, {"aabcbc", 4, {4, 5, 0}, {2, 3, 0}},
      {"abaCc", 4, {0, 1, 4}, {0, 1, 2}}, {"aaAa", 3, {3, 0, 1}, {}},
  };
  for (const auto& each : cases) {
    const auto moves = plan_moves(topic_with({each.from}), in_racks(each.racks), each.staying, 10);
    EXPECT_EQ(moves.empty() ? Ids{} : moves[0].to, each.to) << each.racks;
  }
}

TEST(Moves, ComeInBatchesAndLeaveRunningOnesAlone) {
  PartitionsView view = topic_with({{1}, {1}, {1}, {1}});
  view.moving = {{"t", 0}};
  EXPECT_TRUE(plan_moves(view, in_racks("aa"), 1, 2) ==
              (std::vector<Move>{{"t", 1, {1}, {0}}, {"t", 2, {1}, {0}}}));
}

TEST(Moves, KeepRacksApartAndBrokersLevel) {
  for (int seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    // Nine brokers in three racks, of which the last three leave. The others start level.
    std::vector<Ids> assignments;
    for (int n = 0; n < 30; ++n) {
      const int rack = dice.below(3);
      Ids replicas;
      for (int k = 0; k < 3; ++k) replicas.push_back((rack + k) % 3 + 3 * ((n + (rack + k) % 3) % 3));
      assignments.push_back(replicas);
    }
    for (const Move& move : plan_moves(topic_with(assignments), in_racks("abcabcabc"), 6, 100))
      assignments.at(move.partition) = move.to;
    Ids held(9);
    for (const Ids& replicas : assignments) {
      ASSERT_EQ((std::set{replicas[0] % 3, replicas[1] % 3, replicas[2] % 3}).size(), 3);
      for (const int id : replicas) ++held[id];
    }
    ASSERT_EQ(held, (Ids{15, 15, 15, 15, 15, 15, 0, 0, 0}));
  }
}

TEST(MetadataVersion, HasKafkasLevels) {
  EXPECT_EQ(metadata_level("4.0"), 25);
  EXPECT_EQ(metadata_level("4.1-IV0"), 26);
  EXPECT_EQ(metadata_level("4.3"), cordon_metadata_level);
  EXPECT_EQ(metadata_level("4"), 0);
  EXPECT_EQ(metadata_version_name(27), "4.1-IV1");
  EXPECT_EQ(metadata_version_name(7), "level 7");
}

}  // namespace
}  // namespace herald::cluster

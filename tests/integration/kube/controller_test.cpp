#include "kube/events.h"
#include "kube/leader.h"
#include "support.h"

namespace herald::kube {
namespace {

class RealController : public OnRealServer {
 protected:
  std::unique_ptr<LeaderElection> compete(const std::string& identity, std::chrono::seconds duration,
                                          std::chrono::milliseconds renew_deadline) {
    return std::make_unique<LeaderElection>(
        client, LeaderElection::Options{space, "lease", identity, [this] { ++elections; },
                                        [this] { ++losses; }, duration, renew_deadline, 50ms});
  }

  Json lease() const { return at(client.get(resources::leases, space, "lease").value(), "spec"); }

  void await_renewals(int count) const {
    while (count-- > 0) ASSERT_TRUE(eventually([this, before = lease()] { return lease() != before; }));
  }

  std::atomic<int> elections = 0;
  std::atomic<int> losses = 0;
};

TEST_F(RealController, HandsTheLeaseOverOnStop) {
  auto first = compete("first", 1h, 5min);
  ASSERT_TRUE(eventually([&] { return first->leading(); }));
  const auto second = compete("second", 1h, 5min);
  await_renewals(5);
  EXPECT_FALSE(second->leading());
  first.reset();
  ASSERT_TRUE(eventually([&] { return elections == 2; }));
  EXPECT_EQ(lease()["holderIdentity"], "second");
  EXPECT_EQ(lease()["leaseTransitions"], 1);
  EXPECT_EQ(losses, 0);
}

TEST_F(RealController, WaitsOutADeadLeadersTermOnItsOwnClock) {
  client.create(resources::leases, named(space, "lease", R"({"spec": {"holderIdentity": "dead",
      "leaseDurationSeconds": 1, "renewTime": "2001-01-01T00:00:00.000000Z"}})"_json));
  const auto start = std::chrono::steady_clock::now();
  const auto election = compete("", 1h, 5min);
  ASSERT_TRUE(eventually([&] { return election->leading(); }));
  EXPECT_GE(std::chrono::steady_clock::now() - start, 1s);
}

TEST_F(RealController, KeepsADeletedLeaseAndYieldsATakenOne) {
  auto election = compete("ours", 1h, 5min);
  ASSERT_TRUE(eventually([&] { return election->leading(); }));
  client.remove(resources::leases, space, "lease");
  ASSERT_TRUE(eventually([&] { return client.get(resources::leases, space, "lease").has_value(); }));
  EXPECT_EQ(losses, 0);
  client.merge_patch(resources::leases, space, "lease", {{"spec", {{"holderIdentity", "theirs"}}}});
  ASSERT_TRUE(eventually([&] { return losses == 1; }));
  EXPECT_FALSE(election->leading());
  election.reset();
  EXPECT_EQ(lease()["holderIdentity"], "theirs");
}

TEST_F(RealController, StepsDownWhenItCannotRenew) {
  const auto election = compete("ours", 3s, 2s);
  ASSERT_TRUE(eventually([&] { return elections == 1; }));
  server.command("freeze");
  EXPECT_TRUE(eventually([&] { return losses == 1; }));
  server.command("thaw");
  EXPECT_THROW(compete("inconsistent", 2s, 2s), Error);
}

TEST_F(RealController, RecordsEachEventOnce) {
  const ObjectReference subject{"v1", "ConfigMap", space, "a", "uid"};
  std::string long_note = "x";
  for (int i = 0; i < 1000; ++i) long_note += "é";
  EventRecorder recorder(client, "kafka.herald.dev/test");
  for (int i = 0; i < 3; ++i) {
    recorder.record({subject, false, "Waiting", "for 0"});
    recorder.record({subject, false, "Waiting", "for 1"});
  }
  recorder.record({subject, true, "Failed", long_note});
  std::vector<std::string> seen;
  ASSERT_TRUE(eventually([&] {
    seen.clear();
    client.list(
        {"", "v1", "events"}, {.namespace_name = space, .fields = "involvedObject.name=a"},
        [&](const Json& event) { seen.push_back(text_at(event, "type") + " " + text_at(event, "message")); });
    return testing::Value(seen, testing::Contains(testing::StartsWith("Warning")));
  }));
  EXPECT_THAT(seen, testing::UnorderedElementsAre("Normal for 0", "Normal for 1",
                                                  "Warning " + long_note.substr(0, 1023)));
}

}  // namespace
}  // namespace herald::kube

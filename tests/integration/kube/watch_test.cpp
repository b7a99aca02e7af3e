#include <fmt/core.h>

#include <deque>
#include <random>

#include "kube/cache.h"
#include "support.h"

namespace herald::kube {
namespace {

struct Item {
  std::string name;
  std::string value;
  std::string group;
  bool operator==(const Item&) const = default;
};

// A cache that writes down its changes.
class Followed {
 public:
  Followed(const Client& client, const Query& query, const Resource& resource = resources::config_maps,
           std::chrono::seconds renewal = 60s)
      : cache(client, {.resource = resource,
                       .query = query,
                       .slim =
                           [](const Json& object) {
                             return Item{text_at(object, "metadata", "name"),
                                         text_at(object, "data", "value"),
                                         text_at(object, "metadata", "labels", "group")};
                           },
                       .index = [](const Item& item) { return item.group; },
                       .on_change =
                           [this](const Item* before, const Item* after) {
                             const std::lock_guard lock(mutex_);
                             log_ += after ? fmt::format("{}={} ", after->name, after->value)
                                           : fmt::format("-{} ", before->name);
                           },
                       .timings = {20ms, 200ms, 100ms, renewal}}) {}

  // All changes so far, once they end as given.
  std::string until(const std::string& last) {
    std::string log;
    eventually([&] {
      const std::lock_guard lock(mutex_);
      return (log = log_).ends_with(last + " ");
    });
    return log;
  }

 private:
  std::mutex mutex_;
  std::string log_;

 public:
  Cache<Item> cache;
};

std::ptrdiff_t count_of(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator());
}

using RealWatch = OnRealServer;

TEST_F(RealWatch, FollowsWhatTheSelectorMatches) {
  write_value("old", "1");
  Followed followed(client, {.namespace_name = space, .labels = "group in (a,b)"});
  ASSERT_TRUE(followed.cache.wait_until_synced(2min));
  EXPECT_EQ(followed.cache.get(space, "old")->value, "1");
  write_value("new", "1", "b");
  write_value("stranger", "1", "c");
  client.merge_patch(resources::config_maps, space, "new", {{"data", {{"unread", "x"}}}});
  write_value("old", "1", "c");
  write_value("new", "2", "a");
  EXPECT_EQ(followed.until("new=2"), "old=1 new=1 -old new=2 ");
  EXPECT_EQ(followed.cache.list("a").size(), 1);
  EXPECT_EQ(followed.cache.list("b").size(), 0);
}

TEST_F(RealWatch, NeverLagsOurOwnWrites) {
  Followed followed(client, {space});
  for (int i = 0; i < 200; ++i) {
    followed.cache.put(write_value("a", std::to_string(i)));
    ASSERT_EQ(followed.cache.get(space, "a")->value, std::to_string(i));
  }
  client.remove(resources::config_maps, space, "a");
  EXPECT_THAT(followed.until("-a"), testing::EndsWith("a=197 a=198 a=199 -a "));
}

TEST_F(RealWatch, PicksUpAResourceThatIsInstalledLater) {
  const Resource things{"test.example", "v1", "things"};
  const Resource definitions{"apiextensions.k8s.io", "v1", "customresourcedefinitions", false};
  Followed followed(client, {.metadata_only = true}, things);
  ASSERT_TRUE(followed.cache.wait_until_synced(2min));
  EXPECT_FALSE(followed.cache.served());
  client.create(definitions,
                named("", "things.test.example", R"({"spec": {"group": "test.example", "scope": "Namespaced",
      "names": {"plural": "things", "kind": "Thing"}, "versions": [{"name": "v1", "served": true, "storage": true,
      "schema": {"openAPIV3Schema": {"type": "object"}}}]}})"_json));
  ASSERT_TRUE(eventually([&] { return followed.cache.served(); }));
  client.create(things, named(space, "t", {{"apiVersion", "test.example/v1"}, {"kind", "Thing"}}));
  EXPECT_EQ(followed.until("t="), "t= ");
  client.remove(definitions, "", "things.test.example");
  EXPECT_TRUE(eventually([&] { return !followed.cache.served(); }));
  EXPECT_EQ(followed.until("-t"), "t= -t ");
}

TEST_F(RealWatch, ReportsARefusalUntilItIsGranted) {
  write_value("plan", "1");
  Followed followed(Client(server.config("nobody")), by_name(space, "plan"));
  EXPECT_FALSE(followed.cache.wait_until_synced(2min));
  EXPECT_EQ(followed.cache.error().value().reason(), "Forbidden");
  client.create(resources::roles,
                named(space, "r", R"({"rules": [{"apiGroups": [""], "resources": ["configmaps"],
      "resourceNames": ["plan"], "verbs": ["list", "watch"]}]})"_json));
  client.create(resources::role_bindings, named(space, "r", R"({"roleRef": {"kind": "Role", "name": "r"},
      "subjects": [{"kind": "User", "name": "nobody"}]})"_json));
  EXPECT_EQ(followed.until("plan=1"), "plan=1 ");
  EXPECT_TRUE(eventually([&] { return followed.cache.synced() && !followed.cache.error(); }));
}

TEST_F(RealWatch, OutlastsAFrozenAndARestartedServer) {
  write_value("a", "1");
  Followed followed(client, {space}, resources::config_maps, 1s);
  ASSERT_TRUE(followed.cache.wait_until_synced(2min));
  server.command("freeze");
  EXPECT_TRUE(eventually([&] { return followed.cache.error().has_value(); }));
  EXPECT_EQ(followed.cache.get(space, "a")->value, "1");
  server.command("restart");
  write_value("a", "2");
  EXPECT_EQ(followed.until("a=2"), "a=1 a=2 ");
  EXPECT_TRUE(eventually([&] { return !followed.cache.error(); }));
}

TEST_F(RealWatch, HundredsShareOneThreadAndLeaveNothingOpen) {
  const auto threads = count_of("/proc/self/task");
  const auto descriptors = count_of("/proc/self/fd");
  {
    const Client own(server.config());
    std::deque<Followed> many;
    for (int i = 0; i < 200; ++i) many.emplace_back(own, by_name(space, "a"));
    write_value("a", "1");
    for (auto& each : many) ASSERT_EQ(each.until("a=1"), "a=1 ");
    EXPECT_LE(count_of("/proc/self/task"), threads);

    std::mt19937 random(1);
    for (int i = 0; i < 100; ++i) {
      const Followed brief(own, {space});
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 5000));
    }
  }
  EXPECT_TRUE(eventually([&] { return count_of("/proc/self/fd") <= descriptors + 1; }));
}

std::string item_text(const char* name, const char* value, int version) {
  return dump(
      named("n", name,
            {{"metadata", {{"resourceVersion", std::to_string(version)}}}, {"data", {{"value", value}}}}));
}

std::string list_text(const std::string& items, int version, const char* token = "") {
  return fmt::format(R"({{"items": [{}], "metadata": {{"resourceVersion": "{}", "continue": "{}"}}}})", items,
                     version, token);
}

std::string event_text(const char* type, const std::string& object) {
  return fmt::format("{{\"type\": \"{}\", \"object\": {}}}\n", type, object);
}

TEST(FakeWatch, RecoversFromEachWayThatAWatchEnds) {
  const std::string modified = event_text("MODIFIED", item_text("a", "2", 6));
  const struct {
    const char* request;
    int status;
    std::vector<std::string> chunks;  // an empty one ends the body cleanly
  } script[] = {
      {"limit=500 ", 200, {list_text(item_text("a", "1", 1), 5, "x"), ""}},
      {"continue=x ", 410, {}},
      {"limit=500 ", 200, {list_text(item_text("a", "1", 1), 5, "x+"), ""}},
      {"continue=x%2B ", 200, {list_text(item_text("b", "1", 2), 5), ""}},
      {"resourceVersion=5 ",
       200,
       {modified.substr(0, 30), modified.substr(30) + event_text("BOOKMARK", item_text("", "", 8)), ""}},
      {"resourceVersion=8 ", 200, {event_text("ERROR", R"({"code": 410})"), ""}},
      {"limit=500 ", 200, {list_text(item_text("a", "2", 6), 9), ""}},
      {"resourceVersion=9 ", 200, {event_text("ADDED", item_text("c", "1", 10)) + "{\"cut"}},
      {"limit=500 ", 200, {list_text(item_text("a", "2", 6) + "," + item_text("c", "1", 10), 10), ""}},
      {"resourceVersion=10 ", 200, {"{not json}\n"}},
      {"limit=500 ", 200, {list_text(item_text("a", "restored", 3), 4), ""}},
  };
  std::atomic<std::size_t> next = 0;
  const FakeServer server([&](const Peer& peer) {
    const std::string header = peer.read_header();
    const std::size_t number = next++;
    if (number >= std::size(script)) return peer.wait_for_hangup();
    const auto& step = script[number];
    EXPECT_THAT(header, HasSubstr(step.request)) << number;
    if (step.status != 200) return peer.reply(step.status, "{}");
    peer.write("HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n");
    for (const auto& chunk : step.chunks) peer.chunk(chunk);
  });
  Followed followed(Client(server.config()), {});
  EXPECT_EQ(followed.until("-c"), "a=1 b=1 a=2 -b c=1 a=restored -c ");
}

TEST(FakeWatch, RefusesABlockingCallFromACallback) {
  const FakeServer server([](const Peer& peer) {
    peer.read_header();
    peer.reply(200, list_text(item_text("a", "1", 1), 1));
  });
  const Client client(server.config());
  const Cache<int> cache(client, {.resource = resources::nodes,
                                  .slim = [](const Json&) { return 0; },
                                  .on_change =
                                      [&](const int*, const int*) {
                                        EXPECT_THROW(client.get(resources::nodes, "", "a"), std::logic_error);
                                      }});
  ASSERT_TRUE(cache.wait_until_synced(2min));
  EXPECT_EQ(cache.list().size(), 1);
}

}  // namespace
}  // namespace herald::kube

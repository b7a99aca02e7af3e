#include "tools/client/listener.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/json.h"

namespace herald::client {
namespace {

Json cluster() {
  return Json::parse(R"({
    "spec": {"listeners": [
      {"name": "apps", "type": "internal", "port": 9092},
      {"name": "public", "type": "nodePort", "port": 9094, "tls": true, "authentication": {"type": "scram-sha-256"}}]},
    "status": {"listeners": [{"name": "public", "bootstrapServers": "a:1,b:2", "brokers": [
      {"id": 0, "pod": "events-broker-0", "address": "new:1", "advertised": "old:1"},
      {"id": 1, "pod": "events-broker-1", "address": "[fd00::1]:2"},
      {"id": 2, "pod": "events-broker-2"}]}]}})");
}

TEST(ChooseListener, GoesByNameThenTypeThenOrder) {
  EXPECT_EQ(choose_listener(cluster(), {"events", "apps", {"nodePort"}}).name, "apps");
  EXPECT_EQ(choose_listener(cluster(), {"events", "", {"localhost", "nodePort", "internal"}}).name, "public");
  EXPECT_EQ(choose_listener(cluster(), {"events", "", {"localhost"}}).name, "apps");
  EXPECT_THAT([] { choose_listener(cluster(), {"events", "other"}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("choose one of apps, public")));
}

TEST(ChooseListener, PrefersTheRunningAddress) {
  const Listener listener = choose_listener(cluster(), {"events", "public"});
  EXPECT_EQ(listener.port, 9094);
  EXPECT_EQ(listener.mechanism, "SCRAM-SHA-256");
  EXPECT_EQ(listener.bootstrap.size(), 2);
  EXPECT_EQ(listener.brokers.at(0).address, (kafka::Address{"old", 1}));
  EXPECT_EQ(listener.brokers.at(1).address, (kafka::Address{"fd00::1", 2}));
  EXPECT_EQ(listener.brokers.at(2).address, std::nullopt);
}

}  // namespace
}  // namespace herald::client

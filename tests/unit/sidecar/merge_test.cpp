#include "sidecar/merge.h"

#include <gmock/gmock.h>

#include "listeners/settings.h"

namespace herald::sidecar {
namespace {

using listeners::Properties;
using testing::Contains;
using testing::HasSubstr;

Properties heralds_settings(const std::vector<listeners::Listener>& wanted) {
  Properties settings;
  for (const auto& listener : wanted) {
    listeners::add_listener(settings, listener);
    listeners::advertise(settings, listener.name, {"b0.example.com", listener.port});
  }
  return settings;
}

OwnSettings users_broker(Properties file = {}) {
  file.insert({{"process.roles", "broker"},
               {"node.id", "1"},
               {"controller.listener.names", "QUORUM"},
               {"controller.quorum.voters", "9@quorum:9093"},
               {"listeners", "PLAINTEXT://own:9092"}});
  return {.file = file};
}

listeners::Listener wanted_listener(const char* name, int port, bool tls = false) {
  return {.name = name, .type = "internal", .port = port, .tls = tls};
}

TEST(Merge, SpellsOutTheDefaultsThatItAddsTo) {
  const Merged merged = merge(users_broker(), heralds_settings({wanted_listener("apps", 9094)}));
  EXPECT_EQ(merged.settings.at("listeners"), "PLAINTEXT://own:9092,APPS://:9094");
  EXPECT_EQ(merged.settings.at("advertised.listeners"), "PLAINTEXT://own:9092,APPS://b0.example.com:9094");
  EXPECT_THAT(merged.settings.at("listener.security.protocol.map"), HasSubstr("QUORUM:PLAINTEXT"));
  EXPECT_EQ(merged.misfit, "");
}

TEST(Merge, TakesThePlaceOfAListenerOfTheSameName) {
  const auto own =
      users_broker({{"listeners", "apps://:9094, PLAINTEXT://own:9092"},
                    {"listener.security.protocol.map", "APPS:SSL,PLAINTEXT:PLAINTEXT,QUORUM:SSL"}});
  const Merged merged = merge(own, heralds_settings({wanted_listener("apps", 9094)}));
  EXPECT_EQ(merged.settings.at("advertised.listeners"), "PLAINTEXT://own:9092,APPS://b0.example.com:9094");
  EXPECT_EQ(merged.settings.at("listener.security.protocol.map"),
            "PLAINTEXT:PLAINTEXT,QUORUM:SSL,APPS:PLAINTEXT");
}

TEST(Merge, LeavesOutOnlyTheListenerThatWouldDoHarm) {
  const std::pair<listeners::Listener, const char*> cases[] = {
      {wanted_listener("clash", 9092), "9092"},
      {wanted_listener("plaintext", 9095), "reach each other"},
      {wanted_listener("quorum", 9095), "reach each other"},
      {wanted_listener("secure", 9095, true), "inherit ssl.keystore.password"}};
  const auto own = users_broker({{"ssl.keystore.password", "hunter2"}});
  for (const auto& [listener, cause] : cases) {
    const Merged merged = merge(own, heralds_settings({listener, wanted_listener("apps", 9094)}));
    EXPECT_THAT(merged.misfit, HasSubstr(cause));
    EXPECT_EQ(merged.settings.at("listeners"), "PLAINTEXT://own:9092,APPS://:9094");
    EXPECT_EQ(merged.advertised, (listeners::StringMap{{"APPS", "b0.example.com:9094"}}));
  }
}

TEST(Merge, SetsNoVariableWhereTheImageWouldDropItsDefaults) {
  const Merged merged = merge({.from_variables = true}, heralds_settings({wanted_listener("apps", 9094)}));
  EXPECT_THAT(merged.misfit, HasSubstr("no `listeners`"));
  EXPECT_TRUE(merged.variables.empty());
}

TEST(Merge, WritesVariablesThatTheStockImageTakes) {
  auto own = users_broker({{"ssl.client.auth", "required"}});
  own.from_variables = true;
  own.overrides = {{"listeners", "PLAINTEXT://:9092,SSL://:9093"},
                   {"advertised.listeners", "PLAINTEXT://own:9092,SSL://own:9093"}};
  auto listener = wanted_listener("my-ssl", 9094, true);
  listener.authentication = {"custom", "PLAIN", {{"plain.sasl.jaas.config", "a\\b\nlisteners=c"}}};
  const auto variables = merge(own, heralds_settings({listener})).variables;
  EXPECT_THAT(
      variables,
      Contains(
          "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://own:9092,SSL://own:9093,my_ssl://b0.example.com:9094"));
  EXPECT_THAT(variables, Contains(R"(KAFKA_LISTENER_NAME_MY__SSL_PLAIN_SASL_JAAS_CONFIG=a\\b\nlisteners=c)"));
  EXPECT_THAT(variables, Contains("KAFKA_LISTENER_NAME_MY__SSL_SSL_CLIENT_AUTH=none"));
}

TEST(Merge, ReadsBothSpellingsOfAnOverride) {
  using namespace std::string_literals;
  const auto own = read_question("s\0file\0a=1\0--override\0b=2=3\0--override=c=4\0"s);
  EXPECT_EQ(own.file, (Properties{{"a", "1"}}));
  EXPECT_EQ(own.overrides, (Properties{{"b", "2=3"}, {"c", "4"}}));
}

}  // namespace
}  // namespace herald::sidecar

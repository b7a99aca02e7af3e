#include "base/json.h"
#include "tests/unit/lint/verdicts.h"

namespace herald::lint {
namespace {

const char* const broker_properties = R"(node.id=1
process.roles=broker
controller.quorum.voters=9@quorum:9093
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://:9092
advertised.listeners=PLAINTEXT://one:9092
)";

TEST(LintProperties, FindsWhatKafkaLetsThrough) {
  expect_verdicts(
      "server.properties", broker_properties,
      {
          {"as it is", {}, ""},
          {"saved on Windows", {{"\n", "\r\n"}, {"node.id", "\xEF\xBB\xBF# note\nnode.id"}}, ""},
          {"a mark on a key", {{"node.id", "\xEF\xBB\xBFnode.id"}}, "file-encoding:1"},
          {"a trailing comment", {{"one:9092", "one:9092 # mine"}}, "listener-syntax:6"},
          {"a variable", {{"one", "${HOST}"}}, "unexpanded-variable:6"},
          {"a provider", {{"one", "${env:HOST}"}, {"", "config.providers=env"}}, ""},
          {"a provider for the whole list",
           {{"PLAINTEXT://one:9092", "${env:ALL}"}, {"", "config.providers=env"}},
           ""},
          {"a slip in a key", {{"advertised", "advertized"}}, "misspelled-key:6"},
          {"an upper-case prefix", {{"", "listener.name.PLAINTEXT.max.connections=1"}}, "misspelled-key:7"},
          {"a removed key", {{"", "advertised.host.name=one"}}, "removed-setting?"},
          {"no such port", {{"one:9092", "one:90920"}}, "port-range:6"},
          {"the IPv6 wildcard", {{"one", "[::]"}}, "advertised-any-address:6"},
          {"loopback", {{"one", "localhost"}}, "loopback-only?"},
          {"a fault of newer releases only", {{"one:9092", "one:9092,"}}, "empty-entry?"},
          {"too many listeners",
           {{"one:9092", std::string(100, ',')}},
           "server.properties:6: more listeners than the limit of 100; use fewer"},
      });
  EXPECT_EQ(verdict(lint({{"-", "listeners=A://:1\n"}}, {})), "partial-file?");
  EXPECT_EQ(verdict(lint({{"-", "bootstrap.servers=a:1\nlisteners=http://:8083"}}, {})), "nothing-to-check?");
}

TEST(LintProperties, RulesFollowTheVersion) {
  const auto judge = [](const std::string& text, const char* version) {
    return verdict(lint({{"-", text}}, {.version = listeners::parse_kafka_version(version)}));
  };
  const std::string dual = "zookeeper.connect=z\nlisteners=PLAINTEXT://192.0.2.1:1,SSL://[2001:db8::1]:1";
  EXPECT_EQ(judge(dual, "3.5"), "duplicate-port:2");
  EXPECT_EQ(judge(dual, "3.6"), "");
  EXPECT_EQ(judge(dual, "4.0"), "process-roles:2");
  const auto advertised = edited(broker_properties, {{"one:9092", "one:9092,CONTROLLER://one:9093"}});
  EXPECT_EQ(judge(advertised, "3.8.1"), "advertised-controller:6");
  EXPECT_EQ(judge(advertised, "3.9.1"), "");
}

TEST(LintProperties, FilesOfOneClusterAreCompared) {
  const auto beside = [](const std::vector<std::pair<std::string, std::string>>& edits) {
    return verdict(lint({{"a", broker_properties}, {"b", edited(broker_properties, edits)}}, {}));
  };
  EXPECT_EQ(beside({{"id=1", "id=2"}, {"//one", "//two"}}), "");
  EXPECT_EQ(beside({{"id=1", "id=2"}}), "duplicate-address:6");
  EXPECT_EQ(beside({{"id=1", "id=2"}, {"@quorum", "@other"}}), "");
  EXPECT_EQ(beside({}), "duplicate-node-id?");
}

TEST(LintProperties, CorrectedTextMendsTheFault) {
  const std::pair<const char*, const char*> faults[] = {
      {"PLAINTEXT://one:9092", "one:9092"},
      {"PLAINTEXT://one:9092", "\"PLAINTEXT://one:9092\""},
      {"//one:9092", "/one"},
      {"//one", "//0.0.0.0"},
      {"//:9092", "//:9092,EXTRA://:9094"},
      {"//:9092", "//:9092,CONTROLLER://:9093"},
      {"listeners=PLAINTEXT://:9092", "listeners=9092"},
      {"node.id=1", "node.id=1\ninter.broker.listener.name=SSL"}};
  for (const auto& [from, to] : faults) {
    const auto text = edited(broker_properties, {{from, to}});
    const auto findings = lint({{"-", text}}, {}).findings;
    ASSERT_EQ(findings.size(), 1U) << text << text_report(findings);
    const auto rest = lint({{"-", text + findings[0].corrected}}, {}).findings;
    EXPECT_EQ(text_report(rest), "0 errors, 0 warnings\n") << text;
  }
}

TEST(LintReport, TextFromFilesStaysText) {
  const Findings findings{
      {{"a,b:c", 3}, Severity::error, "rule", "key", "50%\n::stop", "mend it", "key=\x1b"}};
  EXPECT_EQ(
      text_report(findings),
      "a,b:c:3: error: key: 50%<U+000A>::stop; mend it [rule]\n  write: key=<U+001B>\n1 error, 0 warnings\n");
  EXPECT_EQ(
      github_report(findings),
      "::error file=a%2Cb%3Ac,line=3,title=rule::key: 50%25<U+000A>::stop; mend it%0Awrite: key=<U+001B>\n");
  EXPECT_EQ(Json::parse(json_report(findings))["findings"][0]["cause"], "50%\n::stop");
}

}  // namespace
}  // namespace herald::lint

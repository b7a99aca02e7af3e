#include "listeners/properties.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "base/error.h"

namespace herald::listeners {
namespace {

TEST(Properties, ParsesAsJavaDoes) {
  const std::pair<const char*, Properties> cases[] = {
      {"a=1\n b : 2 \rc 3\r\nd\ne==5", {{"a", "1"}, {"b", "2 "}, {"c", "3"}, {"d", ""}, {"e", "=5"}}},
      {"#x\\\na=1 # no\n!y\na=2#", {{"a", "2#"}}},
      {"a=1,\\\n   #2\\\\\nb=\\\n\nc=\\", {{"a", "1,#2\\"}, {"b", ""}, {"c", ""}}},
      {R"(a\=\ b=\t\q\u00e9\ud83d\ude00)", {{"a= b", "\tqé😀"}}},
      {"a=\xE9", {{"a", "é"}}},
  };
  for (const auto& [text, want] : cases) EXPECT_EQ(parse_properties(text), want) << text;
  EXPECT_THAT(parse_property_entries("\na=\\\r\n 1\nb=2"),
              testing::ElementsAre(PropertyEntry{"a", "1", 2}, PropertyEntry{"b", "2", 4}));
  EXPECT_THAT([] { parse_properties("\nlog.dirs=C:\\users", "f"); },
              testing::ThrowsMessage<Error>(testing::StartsWith("f:2: \\u")));
}

TEST(Properties, WrittenTextIsAsciiWithOneLinePerEntry) {
  const char* pieces[] = {"a", "u", " ", "\n", "\r", "\t", "\f", "\\", "=", ":", "#", "!", "é", "😀"};
  std::mt19937 random(1);
  const auto text = [&] {
    std::string result;
    for (auto count = random() % 5; count > 0; --count) result += pieces[random() % std::size(pieces)];
    return result;
  };
  for (int i = 0; i < 2000; ++i) {
    const Properties properties{{text(), text()}, {text(), text()}};
    const auto written = write_properties(properties);
    ASSERT_EQ(parse_properties(written), properties) << written;
    ASSERT_EQ(std::ranges::count_if(written, [](char c) { return c < ' ' || c > '~'; }),
              std::ssize(properties));
  }
}

TEST(Properties, VariablesMapBothWays) {
  EXPECT_EQ(setting_of_variable("KAFKA_LISTENER_NAME_A__B_SCRAM___SHA"), "listener.name.a_b.scram-sha");
  EXPECT_EQ(variable_of_setting("listener.name.a_b.scram-sha"), "KAFKA_LISTENER_NAME_A__B_SCRAM___SHA");
  EXPECT_EQ(setting_of_variable("KAFKA_CFG_NODE_ID", "KAFKA_CFG_"), "node.id");
  EXPECT_EQ(setting_of_variable("CLUSTER_ID"), std::nullopt);
}

TEST(Properties, JaasValueCannotCloseItsQuote) { EXPECT_EQ(jaas_quote("a\";\\\n"), R"("a\";\\\n")"); }

}  // namespace
}  // namespace herald::listeners

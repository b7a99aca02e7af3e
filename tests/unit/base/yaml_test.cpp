#include "base/yaml.h"

#include <gmock/gmock.h>

#include <random>

#include "base/error.h"

namespace herald {
namespace {

Json only_document(std::string_view text) {
  const auto documents = load_yaml(text, "f");
  EXPECT_EQ(documents.size(), 1U);
  return documents.at(0).value;
}

std::string yaml_refusal(std::string_view text) {
  try {
    load_yaml(text, "f");
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Yaml, ReadsAsKubectlDoes) {
  const std::pair<const char*, const char*> cases[] = {
      {"[yes, Off, 'true', \"12\", !!str 5, ~, '', 'null']",
       R"([true, false, "true", "12", "5", null, "", "null"])"},
      {"[0644, 0o644, 1_000, 08, 0x1F, -3, 1.5, 1e3, 1.2.3, 9092:9092, -]",
       R"([420, 420, 1000, 8, 31, -3, 1.5, 1000, "1.2.3", "9092:9092", "-"])"},
      {"a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {p: 0, <<: [*a, *b]}\n",
       R"({"a": {"p": 1, "q": 1}, "b": {"q": 2, "r": 2}, "c": {"p": 0, "q": 1, "r": 2}})"},
      {"a: \"\\_\\N\"\nb: |+\n  12\n\n", R"({"a": "\u00a0\u0085", "b": "12\n\n"})"},
      {"{\n\t\"a\": \"\\ud83d\\ude00\"}", R"({"a": "\ud83d\ude00"})"},
      {"# note\n---\n---\na:\n...\n---\n", R"({"a": null})"},
      {"%YAML 1.1\n---\n  a: 1\n  ", R"({"a": 1})"},
      {"\xEF\xBB\xBF"
       "a: |\r\n  b\r\nc: d\r",
       R"({"a": "b\n", "c": "d"})"},
  };
  for (const auto& [text, want] : cases) EXPECT_EQ(only_document(text), Json::parse(want)) << text;
  EXPECT_EQ(only_document({"\xFF\xFE[\0\xE9\0]\0", 8}), Json::array({"é"}));
  EXPECT_EQ(only_document({"\xFE\xFF\0[\0\xE9\0]", 8}), Json::array({"é"}));
  EXPECT_EQ(load_yaml("a: 1\n---\nb: 2\n--- # c\nc: 3\n...\nd: 4", "f").size(), 4U);
  EXPECT_TRUE(load_yaml("\n", "f").empty());
}

TEST(Yaml, RefusalsNameLineAndCause) {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  std::string chain = "a0: &a0 [x]\n";
  for (int i = 1; i < 200; ++i) {
    const auto head = "a" + std::to_string(i) + ": &a" + std::to_string(i) + " [";
    const auto alias = "*a" + std::to_string(i - 1) + " ,";
    laughs += head + alias + alias + alias + alias + "]\n";
    chain += head + alias + "]\n";
  }
  const std::pair<std::string, const char*> cases[] = {
      {",", "f:1: unexpected text"},
      {"{a: 1},", "f:1: unexpected text"},
      {"{a: 1} junk", "f:1: unexpected text"},
      {"  a: 1\nb: 2\n", "f:2: "},
      {"z: 0\na: \"open\nb: 1\n", "f:2: a quote"},
      {"a: 1\nb: 2\na: 3\n", "f:3: key 'a' is already set on line 1"},
      {"{\"a\": 1,\n\"a\": 2}", "f:2: key 'a'"},
      {"a:\n\tb: 1\n", "tabs"},
      {"a: {{ .Values.x }}\n", "templates"},
      {"a:\n\u00a0\u00a0b: 1\n", "f:2: a no-break space"},
      {"a:\u00a0b\nc: d\n", "no-break space"},
      {"```yaml\na: 1\n```\n", "Markdown"},
      {"a: {<<: 1}", "not a map"},
      {"&a [*a]", "cycle"},
      {"a: 1\nb: \xE9\n", "f:2: the text is not UTF-8"},
      {"a: b\x04\nc: d", "control character"},
      {laughs, "aliases repeat"},
      {chain, "nested deeper"},
      {std::string(600, '[') + "a" + std::string(600, ']'), "nested deeper"},
      {std::string(600, '[') + std::string(600, ']'), "nested deeper"},
      {std::string(1'000'000, '['), "nested deeper"},
      {std::string(max_yaml_bytes + 1, ' '), "larger than"},
  };
  for (const auto& [text, want] : cases) EXPECT_THAT(yaml_refusal(text), testing::HasSubstr(want));
}

TEST(Yaml, KnowsLines) {
  const auto yaml =
      load_yaml("x: 1\n---\nbase: &b\n  k: v\nspec:\n  <<: *b\n  a/b:\n  - 1.10\n  - t: |\n      x\n", "f");
  EXPECT_EQ(yaml[1].line_of("/spec/k"), 4);
  EXPECT_EQ(yaml[1].line_of("/spec/a~1b/1"), 9);
  EXPECT_EQ(yaml[1].line_of("/spec/absent/0"), 5);
  EXPECT_EQ(yaml[1].root["spec"]["a/b"].item(0).text(), "1.10");
  EXPECT_EQ(yaml[1].root["spec"]["a/b"].item(1)["t"].text_line(), 10);
  const auto json = load_yaml("{\n\"a\": [\n1\n,\n{\"b\":\n2}]}", "f");
  EXPECT_EQ(json[0].line_of("/a/0"), 3);
  EXPECT_EQ(json[0].line_of("/a/1/b"), 5);
}

TEST(Yaml, EmitsBlockStyle) {
  EXPECT_EQ(to_yaml(Json::parse(
                R"({"a": [{"b": "no", "c": ["1.10", "10Gi", 1]}, []], "d": "x\ny\n", "e": "1:30"})")),
            "a:\n  - b: \"no\"\n    c:\n      - \"1.10\"\n      - 10Gi\n      - 1\n  - []\nd: |\n  x\n  "
            "y\ne: \"1:30\"\n");
}

TEST(Yaml, EmittedTextReadsBackUnchanged) {
  const char* pieces[] = {"a",  "y", "0",    "1",  "e",   ".",  " ",    "\n",     "\t",
                          "\r", ":", "#",    "-",  "---", "'",  "\"",   "\\",     "{",
                          "*",  "|", "null", "<<", "é",   "😀", "\x7f", "\u2028", "\ufeff"};
  std::mt19937 random(1);
  const auto text = [&] {
    std::string result;
    for (auto count = random() % 5; count > 0; --count) result += pieces[random() % std::size(pieces)];
    return result;
  };
  for (int i = 0; i < 2000; ++i) {
    Json value;
    value[text()] = Json::array({text(), Json::object({{text(), text()}}), Json::array({text()})});
    ASSERT_EQ(only_document(to_yaml(value)), value) << to_yaml(value);
  }
}

}  // namespace
}  // namespace herald

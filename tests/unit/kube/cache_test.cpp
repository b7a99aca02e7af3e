#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "kube/contents.h"
#include "kube/json_stream.h"

namespace herald::kube {
namespace {

// Plays steps such as "put a 3" (name, version), and returns the changes. A name's UID is its first letter's
// case.
std::string play(const std::string& script) {
  std::string log;
  const auto text = [](const void* value) { return *static_cast<const std::string*>(value); };
  Contents contents(
      {.slim = [](const Json& object) -> Store::Value {
         if (object["text"] == "a13") throw std::runtime_error("unreadable");
         return std::make_shared<std::string>(object["text"]);
       },
       .equal = [&](const void* left, const void* right) { return text(left) == text(right); },
       .index = text,
       .on_change = [&](const void* before,
                        const void* after) { log += after ? text(after) + " " : "-" + text(before) + " "; }});
  const WatchHandlers watch = contents.handlers();
  std::istringstream words(script);
  for (std::string verb, name, version; words >> verb;) {
    if (verb == "list") {
      watch.listing();
    } else if (verb == "end" && words >> version) {
      watch.listed(version, true);
    } else if (words >> name >> version) {
      const std::string lower(1, static_cast<char>(std::tolower(name[0])));
      const Json object = {{"text", name + version},
                           {"metadata", {{"name", lower}, {"uid", name}, {"resourceVersion", version}}}};
      verb == "put" ? contents.put(object) : verb == "see" ? watch.changed(object) : watch.deleted(object);
    }
  }
  return log;
}

TEST(CacheContents, MergesTheWatchWithOurWrites) {
  const struct {
    const char* behaviour;
    const char* script;
    const char* changes;
  } cases[] = {
      {"an older event does not undo a write", "list end 1 put a 10 see a 9 see a 10 see a 11", "a10 a11 "},
      {"nor does an older delete", "list see a 1 end 1 put A 3 delete a 2 see A 3", "a1 -a1 A3 "},
      {"a late put does not undo an event", "list end 1 see a 3 put a 2", "a3 "},
      {"nor bring back what was deleted", "list end 1 see a 2 delete a 3 put a 2", "a2 -a2 "},
      {"a list removes what vanished", "list see a 1 see b 2 end 2 list see b 2 end 5", "a1 b2 -a1 "},
      {"a list that fails removes nothing", "list see a 1 see b 2 end 2 list see b 2 list", "a1 b2 "},
      {"a list shows a replacement", "list see a 1 end 1 list see A 4 end 4", "a1 -a1 A4 "},
      {"writes outrank the list that they raced", "list put a 5 put b 6 see a 2 end 4", "a5 b6 "},
      {"unless it is newer", "list put a 3 end 4", "a3 -a3 "},
      {"a restored store wins", "list end 8 put a 9 put b 10 list see a 2 end 3 put a 4",
       "a9 b10 a2 -b10 a4 "},
      {"an unreadable object stays as it was", "list see a 1 end 1 list see a 13 end 13", "a1 "},
  };
  for (const auto& row : cases) EXPECT_EQ(play(row.script), row.changes) << row.behaviour;
}

TEST(JsonSplitter, GivesTheSameObjectsWhereverTheBytesAreCut) {
  const Json items = R"([{"a": "}]\\\"{[", "b": [{}, []]}, {}, {"c": "\\"}])"_json;
  const Json list = {
      {"apiVersion", "[{"}, {"items", items}, {"metadata", {{"continue", "x"}, {"deep", {{"er", 1}}}}}};
  std::string events;
  for (const Json& item : items) events += dump(item) + "\n";
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const bool is_list = round % 2 == 0;
    const std::string text = is_list ? dump(list, round % 4 - 1) : events;
    Json found;
    JsonSplitter splitter(is_list ? JsonSplitter::Shape::list : JsonSplitter::Shape::events,
                          [&](const Json& item) { found.push_back(item); });
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = 1 + random() % (1 + round / 4);
      splitter.feed(std::string_view(text).substr(at, size));
    }
    ASSERT_EQ(found, items) << round;
    if (is_list) ASSERT_EQ(splitter.envelope()["metadata"], list["metadata"]);
  }
}

TEST(JsonSplitter, RefusesEndlessAndDeepObjects) {
  JsonSplitter splitter(JsonSplitter::Shape::events, [](const Json&) {});
  EXPECT_THROW(splitter.feed("{\"a\": \"" + std::string(17 << 20, 'x')), Error);
  EXPECT_THROW(parse_object("{\"a\":" + std::string(200'000, '[') + std::string(200'000, ']') + "}"), Error);
}

TEST(ParseObject, DropsOnlyTheManagedFieldsOfMetadata) {
  const std::string object =
      R"({"metadata": {"managedFields": [{"f:metadata": {}}], "labels": {"managedFields": "a"}}, "data": {"managedFields": "b"}})";
  const Json wanted =
      R"({"metadata": {"labels": {"managedFields": "a"}}, "data": {"managedFields": "b"}})"_json;
  EXPECT_EQ(parse_object(object), wanted);
  EXPECT_EQ(parse_object("{\"object\": " + object + "}")["object"], wanted);
}

}  // namespace
}  // namespace herald::kube

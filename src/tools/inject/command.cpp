#include "tools/inject/command.h"

#include <algorithm>

#include "base/json.h"

namespace herald::inject {
namespace {

constexpr const char* start_shell = "bash";
constexpr const char* start_path = "/herald/start";
constexpr std::string_view start_words = "bash /herald/start ";
constexpr const char* stock_command = "/etc/kafka/docker/run";

bool is_launcher(std::string_view word) {
  if (word.ends_with('"') || word.ends_with('\'')) word.remove_suffix(1);
  return word.ends_with("kafka-server-start.sh") || word.ends_with("kafka-server-start") ||
         word.ends_with("/docker/run");
}

bool has_stock_image(const Json& container) {
  std::string image = "/" + text_at(container, "image");
  image = image.substr(0, image.find('@'));
  image = image.substr(0, image.find(':', image.rfind('/')));
  return image.ends_with("/apache/kafka") || image.ends_with("/apache/kafka-native");
}

// Only where a launcher is run: not in a comment, and not as the argument of something else.
std::string wrap_script(const std::string& script) {
  std::string wrapped;
  bool at_command = true;
  for (std::size_t at = 0; at < script.size();) {
    const std::size_t end = script[at] == '#' ? script.find('\n', at) : script.find_first_of(" \t\n;&|", at);
    std::string word = script.substr(at, end == at ? 1 : end - at);
    if (word == "\\" && script.substr(at, 2) == "\\\n") word += '\n';
    at += word.size();
    if (at_command && !word.starts_with('#') && word.find('=') == std::string::npos && is_launcher(word))
      wrapped += start_words;
    wrapped += word;
    if (word.find_first_of("\n;&|") == 0) {
      at_command = true;
    } else if (word != " " && word != "\t" && word != "\\\n") {
      at_command &= word == "exec" || word == "then" || word == "else" || word.find('=') != std::string::npos;
    }
  }
  return wrapped;
}

}  // namespace

bool starts_kafka(const Json& container) {
  Json wrapped = container;
  wrap_command(wrapped);
  return wrapped != container;
}

void wrap_command(Json& container) {
  const bool has_command = !at(container, "command").empty();
  if (!has_command && at(container, "args").empty()) {
    // As arguments, so that the image's entry point stays.
    if (!has_stock_image(container)) return;
    container["args"] = Json::array({stock_command});
  }
  Json& first = container[has_command ? "command" : "args"];
  if (const auto program = first.at(0).get<std::string>();
      program.find(' ') == std::string::npos && is_launcher(program)) {
    first.insert(first.begin(), {Json(start_shell), Json(start_path)});
    return;
  }
  bool script_follows = false;
  for (const char* field : {"command", "args"}) {
    if (!at(container, field).is_array()) continue;
    for (Json& item : container[field]) {
      const auto word = item.get<std::string>();
      if (script_follows) item = wrap_script(word);
      script_follows =
          word.starts_with('-') && !word.starts_with("--") && word.find('c') != std::string::npos;
    }
  }
}

void unwrap_command(Json& container) {
  for (const char* field : {"command", "args"}) {
    if (!at(container, field).is_array()) continue;
    Json& words = container[field];
    if (words.size() > 2 && words[0] == start_shell && words[1] == start_path)
      words.erase(words.begin(), words.begin() + 2);
    for (Json& item : words) {
      auto word = item.get<std::string>();
      for (auto at = word.find(start_words); at != std::string::npos; at = word.find(start_words, at))
        word.erase(at, start_words.size());
      item = word;
    }
  }
  if (at(container, "command").empty() && has_stock_image(container) &&
      at(container, "args") == Json::array({stock_command}))
    container.erase("args");
}

}  // namespace herald::inject

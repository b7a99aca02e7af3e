#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace herald {

// Input past one of these is refused. Below them, time and memory are linear.
inline constexpr std::size_t max_yaml_bytes = std::size_t{64} << 20U;
inline constexpr std::size_t max_yaml_depth = 100;
// What aliases may repeat in all: each value counts 1, and 1 more per 64 bytes of its text.
inline constexpr std::size_t max_yaml_aliased_values = 500'000;

struct YamlNode;

// A value as it was written. Looking up what is not there gives an absent view on its parent's line.
class YamlView {
 public:
  YamlView() = default;
  YamlView(const YamlNode* node, int line) : node_(node), line_(line) {}

  bool exists() const { return node_ != nullptr; }
  bool is_map() const;
  bool is_list() const;
  // Neither absent, null, a map nor a list.
  bool is_scalar() const;
  // Counted from 1. For a member of a map, the line of its key.
  int line() const { return line_; }
  // Where a scalar's text begins: for a `|` block, the line after its key.
  int text_line() const;
  // A scalar before typing, so `1.10` stays "1.10". Empty for anything else.
  const std::string& text() const;

  // The value typed as kubectl types it.
  Json json() const;

  YamlView operator[](std::string_view key) const;
  YamlView item(std::size_t index) const;
  std::vector<YamlView> items() const;
  std::vector<std::pair<std::string, YamlView>> members() const;

 private:
  const YamlNode* node_ = nullptr;
  int line_ = 0;
};

struct YamlDocument {
  Json value;
  // Valid while a copy of this document lives.
  YamlView root;
  std::shared_ptr<const void> storage;

  // The line of the value at a JSON pointer ("/spec/listeners/0/port"), or of its nearest ancestor that
  // exists.
  int line_of(std::string_view pointer) const;
};

// The non-empty documents of a YAML or JSON file, typed and merged (`<<`) as kubectl does. Takes UTF-8 or
// UTF-16 and any line ends. Throws Error at "name:line" for bad syntax, a repeated key, or input past a
// limit.
std::vector<YamlDocument> load_yaml(std::string_view bytes, std::string_view name);

// What an unquoted scalar means to kubectl: `yes` is true and `0644` is 420.
Json yaml_scalar(const std::string& text);

// One block-style document, ending in a newline, that reads back as `value`.
std::string to_yaml(const Json& value);

}  // namespace herald

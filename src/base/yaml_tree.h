#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml.h"

// The loader's inside: what its two parsers build.
namespace herald {

struct YamlNode {
  enum class Kind { null, plain, quoted, list, map };
  Kind kind = Kind::null;
  int text_line = 0;
  std::string text;
  std::vector<YamlView> items;
  std::map<std::string, YamlView, std::less<>> members;
  // Size and depth with every alias expanded.
  std::size_t weight = 1;
  std::size_t height = 0;
};

// Turns a parser's events into trees, within the budgets. An alias shares its anchor's node.
class YamlBuilder {
 public:
  explicit YamlBuilder(std::string_view name) : name_(name) {}

  void scalar(int line, YamlNode::Kind kind, std::string text, std::size_t anchor = 0, bool block = false);
  void open(int line, YamlNode::Kind kind, std::size_t anchor = 0);
  void close();
  void alias(int line, std::size_t anchor);

  [[noreturn]] void refuse(int line, std::string cause, std::string remedy) const;
  [[noreturn]] void refuse_depth(int line) const;
  int last_line() const { return last_line_; }
  std::vector<YamlDocument> documents() const;

 private:
  struct Open {
    YamlNode* node;
    int line;
    std::size_t anchor;
    const YamlNode* key = nullptr;
    int key_line = 0;
    std::vector<YamlView> merged;
  };
  void add(const YamlNode& node, int line);

  std::string name_;
  std::shared_ptr<std::deque<YamlNode>> nodes_ = std::make_shared<std::deque<YamlNode>>();
  std::vector<Open> open_;
  std::vector<std::pair<const YamlNode*, int>> roots_;
  std::map<std::size_t, const YamlNode*> anchors_;
  std::size_t aliased_ = 0;
  int last_line_ = 1;
};

}  // namespace herald

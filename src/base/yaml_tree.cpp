#include "base/yaml_tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"

namespace herald {

bool YamlView::is_map() const { return exists() && node_->kind == YamlNode::Kind::map; }
bool YamlView::is_list() const { return exists() && node_->kind == YamlNode::Kind::list; }
bool YamlView::is_scalar() const {
  return exists() && (node_->kind == YamlNode::Kind::plain || node_->kind == YamlNode::Kind::quoted);
}
int YamlView::text_line() const { return is_scalar() ? node_->text_line : line_; }

const std::string& YamlView::text() const {
  static const std::string none;
  return exists() ? node_->text : none;
}

Json YamlView::json() const {
  if (is_scalar()) return node_->kind == YamlNode::Kind::plain ? yaml_scalar(node_->text) : Json(node_->text);
  Json value;
  if (is_list()) {
    value = Json::array();
    for (const auto& item : node_->items) value.push_back(item.json());
  } else if (is_map()) {
    value = Json::object();
    for (const auto& [key, member] : node_->members) value[key] = member.json();
  }
  return value;
}

YamlView YamlView::operator[](std::string_view key) const {
  if (!exists()) return *this;
  const auto found = node_->members.find(key);
  return found == node_->members.end() ? YamlView(nullptr, line_) : found->second;
}

YamlView YamlView::item(std::size_t index) const {
  return exists() && index < node_->items.size() ? node_->items[index] : YamlView(nullptr, line_);
}

std::vector<YamlView> YamlView::items() const { return exists() ? node_->items : std::vector<YamlView>{}; }

std::vector<std::pair<std::string, YamlView>> YamlView::members() const {
  if (!exists()) return {};
  return {node_->members.begin(), node_->members.end()};
}

int YamlDocument::line_of(std::string_view pointer) const {
  YamlView view = root;
  if (!pointer.starts_with('/')) return view.line();
  for (const auto& token : split_at(pointer.substr(1), '/')) {
    std::string key;
    for (std::size_t i = 0; i < token.size(); ++i) {
      key += token[i] != '~' ? token[i] : token[++i] == '1' ? '/' : '~';
    }
    view = view.is_list() ? view.item(static_cast<std::size_t>(whole_number(key).value_or(-1))) : view[key];
  }
  return view.line();
}

void YamlBuilder::refuse(int line, std::string cause, std::string remedy) const {
  throw Error({fmt::format("{}:{}", name_, line), std::move(cause), std::move(remedy)});
}

void YamlBuilder::refuse_depth(int line) const {
  refuse(line, fmt::format("nested deeper than the limit of {} levels", max_yaml_depth),
         "flatten the document");
}

void YamlBuilder::scalar(int line, YamlNode::Kind kind, std::string text, std::size_t anchor, bool block) {
  YamlNode& node = nodes_->emplace_back();
  node.kind = kind;
  node.text_line = block ? line + 1 : line;
  node.weight += text.size() / 64;
  node.text = std::move(text);
  if (anchor != 0) anchors_[anchor] = &node;
  last_line_ = line;
  add(node, line);
}

void YamlBuilder::open(int line, YamlNode::Kind kind, std::size_t anchor) {
  if (open_.size() >= max_yaml_depth) refuse_depth(line);
  YamlNode& node = nodes_->emplace_back();
  node.kind = kind;
  node.height = 1;
  // Anchors are numbered afresh in each document.
  anchors_.erase(anchor);
  open_.push_back({&node, line, anchor});
  last_line_ = line;
}

void YamlBuilder::close() {
  const Open done = std::move(open_.back());
  open_.pop_back();
  // Explicit keys win, then earlier merges.
  for (const auto& source : done.merged) {
    if (!source.is_map())
      refuse(source.line(), "'<<' merges something that is not a map", "give it an alias of a map");
    for (auto& member : source.members()) done.node->members.insert(std::move(member));
  }
  if (done.anchor != 0) anchors_[done.anchor] = done.node;
  add(*done.node, done.line);
}

void YamlBuilder::alias(int line, std::size_t anchor) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) refuse(line, "an alias is inside the value that it names", "break the cycle");
  const YamlNode& node = *found->second;
  aliased_ += node.weight;
  if (aliased_ > max_yaml_aliased_values) {
    refuse(line, fmt::format("aliases repeat more than the limit of {} values", max_yaml_aliased_values),
           "use fewer aliases of aliases");
  }
  if (open_.size() + node.height > max_yaml_depth) refuse_depth(line);
  add(node, line);
}

void YamlBuilder::add(const YamlNode& node, int line) {
  if (open_.empty()) {
    if (node.kind != YamlNode::Kind::null) roots_.emplace_back(&node, line);
    return;
  }
  Open& parent = open_.back();
  parent.node->weight += node.weight;
  parent.node->height = std::max(parent.node->height, node.height + 1);
  if (parent.node->kind == YamlNode::Kind::list) {
    parent.node->items.emplace_back(&node, line);
    return;
  }
  if (parent.key == nullptr) {
    if (node.height > 0) {
      refuse(line, "a map or a list is used as a key",
             "quote text that begins with '{' or '[', and render templates first");
    }
    parent.key = &node;
    parent.key_line = line;
    return;
  }
  const YamlNode& key = *std::exchange(parent.key, nullptr);
  const YamlView value(&node, parent.key_line);
  if (key.kind == YamlNode::Kind::plain && key.text == "<<") {
    if (!value.is_list()) parent.merged.push_back(value);
    parent.merged.insert(parent.merged.end(), node.items.begin(), node.items.end());
    return;
  }
  const auto [first, fresh] =
      parent.node->members.emplace(key.kind == YamlNode::Kind::null ? "null" : key.text, value);
  if (!fresh) {
    refuse(value.line(),
           fmt::format("key '{}' is already set on line {}", first->first, first->second.line()),
           "keep one of the two");
  }
}

std::vector<YamlDocument> YamlBuilder::documents() const {
  std::vector<YamlDocument> documents;
  for (const auto& [node, line] : roots_) {
    const YamlView root(node, line);
    documents.push_back({root.json(), root, nodes_});
  }
  return documents;
}

}  // namespace herald

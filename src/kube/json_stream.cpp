#include "kube/json_stream.h"

#include "base/error.h"

namespace herald::kube {

Json parse_object(std::string_view text) {
  constexpr int deepest = 200;
  int metadata_depth = -1;
  const auto keep = [&metadata_depth](int depth, Json::parse_event_t event, Json& value) {
    if (depth > deepest) throw Error({.cause = "the API server sent JSON nested over 200 levels"});
    if (event != Json::parse_event_t::key) return true;
    const auto& key = value.get_ref<const std::string&>();
    if (depth <= metadata_depth) metadata_depth = -1;
    if (depth <= 2 && key == "metadata") metadata_depth = depth;
    return depth != metadata_depth + 1 || key != "managedFields";
  };
  Json object = Json::parse(text, keep, false);
  // The parser's own message would quote the text, which may be a Secret's.
  if (!object.is_object()) throw Error({.cause = "the API server sent something other than a JSON object"});
  return object;
}

void JsonSplitter::feed(std::string_view bytes) {
  constexpr std::size_t most_bytes = std::size_t{16} << 20;
  const int object_depth = shape_ == Shape::list ? 2 : 0;
  std::size_t start = 0;  // of the part of an object that is in `bytes`
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    const bool quoted = in_string_;
    if (c == '"' && !escaped_) in_string_ = !in_string_;
    escaped_ = quoted && !escaped_ && c == '\\';
    const bool opens = !quoted && (c == '{' || c == '[');
    const bool closes = !quoted && (c == '}' || c == ']');

    if (closes) --depth_;
    if (opens && depth_ == object_depth && (in_items_ || shape_ == Shape::events)) {
      in_object_ = true;
      start = i;
    }
    if (shape_ == Shape::list && (!in_items_ || depth_ == 1)) {
      envelope_ += c;
      in_items_ = opens && c == '[' && depth_ == 1;
    }
    if (opens) ++depth_;
    if (closes && in_object_ && depth_ == object_depth) {
      in_object_ = false;
      on_object_(parse_object(std::exchange(object_, {}).append(bytes.substr(start, i + 1 - start))));
    }
  }
  if (in_object_) object_ += bytes.substr(start);
  if (object_.size() + envelope_.size() > most_bytes)
    throw Error({.cause = "the API server sent an object over 16 MiB"});
}

}  // namespace herald::kube

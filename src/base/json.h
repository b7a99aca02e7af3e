#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace herald {

using Json = nlohmann::json;

// The value at a path of keys, or null. Kubernetes omits empty fields, so absence is no error.
template <typename... Keys>
const Json& at(const Json& root, const Keys&... keys) {
  static const Json absent;
  const Json* value = &root;
  const auto descend = [&value](std::string_view key) {
    const auto found = value->find(key);
    value = found == value->end() ? &absent : &*found;
  };
  (descend(keys), ...);
  return *value;
}

// The value at a path of keys as a T, or an empty T.
template <typename T, typename... Keys>
T value_at(const Json& root, const Keys&... keys) {
  const Json& value = at(root, keys...);
  return value.is_null() ? T{} : value.template get<T>();
}

template <typename... Keys>
std::string text_at(const Json& root, const Keys&... keys) {
  return value_at<std::string>(root, keys...);
}

// Of a Kubernetes object.
inline std::string name_of(const Json& object) { return text_at(object, "metadata", "name"); }

// Never throws: text that is not UTF-8 is replaced.
inline std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace herald

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kube/store.h"

namespace herald::kube {

// Follows the objects of a query, from construction on, as small values that have operator==. See Store for
// synced(), error() and put().
template <typename T>
class Cache : public Store {
 public:
  using Pointer = std::shared_ptr<const T>;

  // The callbacks run one at a time, mostly on the thread that carries all requests, and may start before the
  // constructor returns. They may read caches, but must not block, call put() or call a Client.
  struct Options {
    Resource resource;
    Query query;
    // Must not rely on apiVersion and kind. An object for which it throws is logged and left as it was.
    std::function<T(const Json&)> slim;
    // Optional: the key under which list() finds a value.
    std::function<std::string(const T&)> index;
    // Optional: after a value was added (null `before`), removed (null `after`) or became unequal. An object
    // that was replaced by another of its name is removed, then added.
    std::function<void(const T* before, const T* after)> on_change;
    // Optional: after synced(), served() or error() changed.
    std::function<void()> on_state;
    WatchTimings timings;
  };

  Cache(const Client& client, const Options& options)
      : Store(client, options.resource, options.query, erase_type(options), options.timings) {}

  // Null if absent. The namespace of an object that has none is "".
  Pointer get(const std::string& namespace_name, const std::string& name) const {
    return std::static_pointer_cast<const T>(find(namespace_name, name));
  }
  // Both are ordered by namespace and name.
  std::vector<Pointer> list(const std::string& index_key) const { return typed(select(&index_key)); }
  std::vector<Pointer> list() const { return typed(select(nullptr)); }

 private:
  static const T* cast(const void* value) { return static_cast<const T*>(value); }

  static std::vector<Pointer> typed(std::vector<Value> values) {
    std::vector<Pointer> pointers;
    pointers.reserve(values.size());
    for (auto& value : values) pointers.push_back(std::static_pointer_cast<const T>(std::move(value)));
    return pointers;
  }

  static Functions erase_type(const Options& options) {
    return {.slim = [slim = options.slim](const Json& object) -> Value {
              return std::make_shared<T>(slim(object));
            },
            .equal = [](const void* left, const void* right) { return *cast(left) == *cast(right); },
            .index = [index = options.index](
                         const void* value) { return index ? index(*cast(value)) : std::string(); },
            .on_change =
                [on_change = options.on_change](const void* before, const void* after) {
                  if (on_change) on_change(cast(before), cast(after));
                },
            .on_state = options.on_state};
  }
};

}  // namespace herald::kube

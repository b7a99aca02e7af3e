#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/watcher.h"

namespace herald::kube {

class Contents;

// The part of Cache<T> that does not depend on T. Thread-safe.
class Store {
 public:
  using Value = std::shared_ptr<const void>;

  struct Functions {
    std::function<Value(const Json&)> slim;
    std::function<bool(const void*, const void*)> equal;
    std::function<std::string(const void*)> index;
    std::function<void(const void*, const void*)> on_change;
    std::function<void()> on_state;
  };

  Store(const Client& client, const Resource& resource, const Query& query, Functions functions,
        const WatchTimings& timings);
  ~Store();

  // Whether the first list is complete. A resource that is not served counts as synced and empty.
  bool synced() const;
  // Returns synced(), as soon as that is true or the server has refused us (see error()).
  bool wait_until_synced(std::chrono::milliseconds timeout) const;
  // False while the API server does not know the resource, as when its CRD is absent.
  bool served() const;
  // Why the cache is not following the server now. It keeps its last contents meanwhile.
  std::optional<ApiError> error() const;

  // Takes the object that a write of ours returned, so that reads never lag our own writes. Whichever of it
  // and the watch is newer wins. The object must match the query. Calls on_change like any other change.
  void put(const Json& object);

 protected:
  Value find(const std::string& namespace_name, const std::string& name) const;
  // Null for all.
  std::vector<Value> select(const std::string* index_key) const;

 private:
  std::unique_ptr<Contents> contents_;
  std::unique_ptr<Watcher> watcher_;
};

}  // namespace herald::kube

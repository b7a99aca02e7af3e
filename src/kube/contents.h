#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>

#include "kube/store.h"

namespace herald::kube {

// What a Store holds, and how a watch and our own writes are merged into it. No I/O. Thread-safe.
//
// Versions are compared as numbers, which holds within one resource. A list may lower them, as after a
// restore of etcd; only what we wrote since that list was asked for can outrank it.
class Contents {
 public:
  struct State {
    bool synced = false;
    bool served = true;
    std::optional<ApiError> error;
  };

  explicit Contents(Store::Functions functions) : functions_(std::move(functions)) {}

  WatchHandlers handlers();
  void put(const Json& object);

  Store::Value find(const std::string& namespace_name, const std::string& name) const;
  std::vector<Store::Value> select(const std::string* index_key) const;
  State state() const;
  bool wait_until_synced(std::chrono::milliseconds timeout) const;

 private:
  using Key = std::pair<std::string, std::string>;  // namespace and name

  struct Entry {
    Store::Value value;
    std::string uid;
    std::uint64_t version = 0;
    std::uint64_t list = 0;  // the number of the last list when it was stored
    bool written = false;    // it came from put(), and the watch has not caught up
  };

  void observe(const Json& object, bool deleted);
  void finish_list(const std::string& version, bool served);
  void store(const Json& object, bool written);
  void replace(const Key& key, Entry entry);
  void change_state(const std::function<void(State&)>& change);

  const Store::Functions functions_;

  // Writers take this first and keep it through callbacks, which may then read.
  std::mutex writing_;
  std::uint64_t position_ = 0;  // the watch has told us everything up to this version
  std::uint64_t lists_ = 0;
  bool listing_ = false;

  mutable std::mutex reading_;
  mutable std::condition_variable state_changed_;
  std::map<Key, Entry> entries_;
  std::map<std::string, std::set<Key>> index_;
  State state_;
};

}  // namespace herald::kube

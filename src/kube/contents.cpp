#include "kube/contents.h"

#include <spdlog/spdlog.h>

#include <cstdlib>

namespace herald::kube {
namespace {

std::uint64_t version_number(const std::string& version) {
  return std::strtoull(version.c_str(), nullptr, 10);
}

std::uint64_t version_of(const Json& object) {
  return version_number(text_at(object, "metadata", "resourceVersion"));
}

std::pair<std::string, std::string> key_of(const Json& object) {
  return {text_at(object, "metadata", "namespace"), name_of(object)};
}

}  // namespace

WatchHandlers Contents::handlers() {
  return {.listing =
              [this] {
                const std::lock_guard lock(writing_);
                ++lists_;
                listing_ = true;
              },
          .changed = [this](const Json& object) { observe(object, false); },
          .listed = [this](const std::string& version, bool served) { finish_list(version, served); },
          .deleted = [this](const Json& object) { observe(object, true); },
          .failed =
              [this](const ApiError* error) {
                const std::lock_guard lock(writing_);
                change_state(
                    [error](State& state) { state.error = error ? std::optional(*error) : std::nullopt; });
              }};
}

void Contents::put(const Json& object) {
  const std::lock_guard lock(writing_);
  const auto known = entries_.find(key_of(object));
  const std::uint64_t newest = std::max(position_, known == entries_.end() ? 0 : known->second.version);
  if (version_of(object) > newest) store(object, true);
}

void Contents::observe(const Json& object, bool deleted) {
  const std::lock_guard lock(writing_);
  const std::uint64_t version = version_of(object);
  if (!listing_) position_ = version;
  const auto known = entries_.find(key_of(object));
  if (known != entries_.end()) {
    Entry& entry = known->second;
    if (entry.written && entry.list == lists_ && entry.version > version) return;
  }
  deleted ? replace(key_of(object), {}) : store(object, false);
}

void Contents::finish_list(const std::string& version, bool served) {
  const std::lock_guard lock(writing_);
  listing_ = false;
  position_ = version_number(version);
  std::vector<Key> vanished;
  for (const auto& [key, entry] : entries_) {
    if (entry.list != lists_ || (entry.written && entry.version <= position_)) vanished.push_back(key);
  }
  for (const Key& key : vanished) replace(key, {});
  if (state_.synced && state_.served == served) return;
  change_state([served](State& state) {
    state.synced = true;
    state.served = served;
  });
}

void Contents::store(const Json& object, bool written) {
  const Key key = key_of(object);
  Entry entry{.uid = text_at(object, "metadata", "uid"),
              .version = version_of(object),
              .list = lists_,
              .written = written};
  if (const auto known = entries_.find(key); known != entries_.end() && known->second.uid != entry.uid)
    replace(key, {});
  try {
    entry.value = functions_.slim(object);
  } catch (const std::exception& error) {
    spdlog::error("cannot read {}/{}: {}", key.first, key.second, error.what());
    entry.value = find(key.first, key.second);
  }
  replace(key, std::move(entry));
}

// An entry without a value removes.
void Contents::replace(const Key& key, Entry entry) {
  const Store::Value before = find(key.first, key.second);
  if (before && entry.value && functions_.equal(before.get(), entry.value.get())) entry.value = before;
  const Store::Value after = entry.value;
  const std::string old_index = before ? functions_.index(before.get()) : "";
  const std::string new_index = after ? functions_.index(after.get()) : "";
  {
    const std::lock_guard lock(reading_);
    if (before && (!after || old_index != new_index)) {
      index_[old_index].erase(key);
      if (index_[old_index].empty()) index_.erase(old_index);
    }
    if (after) {
      index_[new_index].insert(key);
      entries_[key] = std::move(entry);
    } else {
      entries_.erase(key);
    }
  }
  if (before != after) functions_.on_change(before.get(), after.get());
}

void Contents::change_state(const std::function<void(State&)>& change) {
  {
    const std::lock_guard lock(reading_);
    change(state_);
  }
  state_changed_.notify_all();
  if (functions_.on_state) functions_.on_state();
}

Store::Value Contents::find(const std::string& namespace_name, const std::string& name) const {
  const std::lock_guard lock(reading_);
  const auto found = entries_.find({namespace_name, name});
  return found == entries_.end() ? nullptr : found->second.value;
}

std::vector<Store::Value> Contents::select(const std::string* index_key) const {
  const std::lock_guard lock(reading_);
  std::vector<Store::Value> values;
  if (index_key == nullptr) {
    for (const auto& each : entries_) values.push_back(each.second.value);
  } else if (const auto found = index_.find(*index_key); found != index_.end()) {
    for (const Key& key : found->second) values.push_back(entries_.at(key).value);
  }
  return values;
}

Contents::State Contents::state() const {
  const std::lock_guard lock(reading_);
  return state_;
}

bool Contents::wait_until_synced(std::chrono::milliseconds timeout) const {
  std::unique_lock lock(reading_);
  state_changed_.wait_for(lock, timeout, [this] {
    return state_.synced || (state_.error && state_.error->code() / 100 == 4 && state_.error->code() != 429);
  });
  return state_.synced;
}

}  // namespace herald::kube

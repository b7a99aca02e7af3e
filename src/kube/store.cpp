#include "kube/store.h"

#include "kube/contents.h"

namespace herald::kube {

Store::Store(const Client& client, const Resource& resource, const Query& query, Functions functions,
             const WatchTimings& timings)
    : contents_(std::make_unique<Contents>(std::move(functions))),
      watcher_(std::make_unique<Watcher>(client, resource, query, contents_->handlers(), timings)) {}

Store::~Store() = default;

bool Store::synced() const { return contents_->state().synced; }

bool Store::wait_until_synced(std::chrono::milliseconds timeout) const {
  return contents_->wait_until_synced(timeout);
}

bool Store::served() const { return contents_->state().served; }

std::optional<ApiError> Store::error() const { return contents_->state().error; }

void Store::put(const Json& object) { contents_->put(object); }

Store::Value Store::find(const std::string& namespace_name, const std::string& name) const {
  return contents_->find(namespace_name, name);
}

std::vector<Store::Value> Store::select(const std::string* index_key) const {
  return contents_->select(index_key);
}

}  // namespace herald::kube

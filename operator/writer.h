#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "cluster/manifests/manifest.h"
#include "operator/caches.h"

namespace herald::controller {

// What an object was last written from, and what it then held. While both still hold, there is nothing to
// write.
struct Written {
  std::size_t manifest = 0;
  std::size_t content = 0;
  bool operator==(const Written&) const = default;
};
using WriteLog = std::map<cluster::ObjectKey, Written>;

// The writes of one pass. One that is refused is noted, and holds up no other.
class Writer {
 public:
  Writer(const kube::Client& client, Caches& caches, const cluster::World& world, WriteLog& log)
      : client_(client), caches_(caches), world_(world), log_(log) {}

  // With `guarded`, a Secret is written only if it is still what the world says. Returns whether all were
  // written.
  bool apply(const cluster::Manifests& manifests, bool guarded = false);
  void remove(const std::vector<cluster::ObjectKey>& keys);
  void grow_claims(const listeners::StringMap& sizes);

  // Those that the user must mend, in a fixed order.
  std::vector<Problem> refusals() const;
  bool created() const { return created_; }
  bool failed() const { return !failed_kinds_.empty(); }
  bool failed(cluster::Kind kind) const { return failed_kinds_.contains(kind); }

 private:
  Json create(const cluster::Manifest& manifest) const;
  Json replace(const cluster::Manifest& manifest, const cluster::Object& live, bool guarded) const;
  std::function<void()> attempt(const cluster::ObjectKey& key, std::function<void()> write);

  const kube::Client& client_;
  Caches& caches_;
  const cluster::World& world_;
  WriteLog& log_;
  std::atomic<bool> created_ = false;
  std::mutex mutex_;
  std::map<cluster::ObjectKey, Problem> refusals_;
  std::set<cluster::Kind> failed_kinds_;
};

}  // namespace herald::controller

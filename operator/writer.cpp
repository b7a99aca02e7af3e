#include "operator/writer.h"

#include <spdlog/spdlog.h>

#include "kube/parallel.h"

namespace herald::controller {

std::function<void()> Writer::attempt(const cluster::ObjectKey& key, std::function<void()> write) {
  return [this, key, write = std::move(write)] {
    try {
      write();
    } catch (const Error& error) {
      const auto* refusal = dynamic_cast<const kube::ApiError*>(&error);
      const bool passing = refusal != nullptr && (refusal->code() == 0 || refusal->code() == 409 ||
                                                  refusal->code() == 429 || refusal->code() > 500);
      const Problem problem{cluster::info(key.first).name + "/" + key.second, error.problem().cause,
                            error.problem().remedy};
      spdlog::log(passing ? spdlog::level::info : spdlog::level::warn, "{}: {}",
                  world_.cluster->spec.namespace_name, describe(problem));
      const std::lock_guard lock(mutex_);
      failed_kinds_.insert(key.first);
      if (!passing) refusals_[key] = problem;
    }
  };
}

// An apply that names a version makes an object that is absent, and conflicts with one that is there.
Json Writer::create(const cluster::Manifest& manifest) const {
  const auto& spec = world_.cluster->spec;
  const auto& resource = cluster::info(manifest.kind).resource;
  Json body = manifest.body;
  body["metadata"]["resourceVersion"] = "1";
  if (!manifest.on_creation.is_null()) body.merge_patch(manifest.on_creation);
  try {
    return client_.apply(resource, body);
  } catch (const kube::ApiError& error) {
    if (error.code() == 422 && !manifest.on_creation.is_null()) return create({manifest.kind, manifest.body});
    if (error.code() != 409) throw;
    const auto other = client_.get(resource, spec.namespace_name, manifest.name());
    if (!other || text_at(*other, "metadata", "labels", cluster::label::cluster) == spec.name) throw;
    throw Error({"", "it exists and does not belong to this cluster",
                 "remove it, or choose another name for the cluster or listener"});
  }
}

Json Writer::replace(const cluster::Manifest& manifest, const cluster::Object& live, bool guarded) const {
  Json body = manifest.body;
  body["metadata"]["uid"] = live.uid;
  if (guarded) body["metadata"]["resourceVersion"] = live.as<cluster::Secret>()->version;
  return client_.apply(cluster::info(manifest.kind).resource, body);
}

bool Writer::apply(const cluster::Manifests& manifests, bool guarded) {
  std::vector<std::function<void()>> writes;
  std::atomic<std::size_t> written = 0;
  for (const auto& manifest : manifests) {
    const cluster::ObjectKey key{manifest.kind, manifest.name()};
    const cluster::Object* live = cluster::lookup(world_.objects, key).get();
    const std::size_t wanted = std::hash<Json>{}(manifest.body);
    Written& last = log_[key];
    if (live != nullptr && (live->terminating || last == Written{wanted, live->content})) continue;
    // The listener's status says that its API is missing.
    if (!caches_.serves(manifest.kind, world_.cluster->spec.namespace_name)) continue;
    writes.push_back(attempt(key, [this, &manifest, &last, &written, live, wanted, guarded] {
      const Json stored = live == nullptr ? create(manifest) : replace(manifest, *live, guarded);
      spdlog::debug("wrote {}/{}", cluster::info(manifest.kind).name, manifest.name());
      last = {wanted, cluster::read_object(manifest.kind, stored).content};
      caches_.put(manifest.kind, stored);
      ++written;
      if (live == nullptr) created_ = true;
    }));
  }
  kube::run_parallel(writes);
  return written == writes.size();
}

void Writer::remove(const std::vector<cluster::ObjectKey>& keys) {
  std::vector<std::function<void()>> writes;
  for (const auto& key : keys) {
    log_.erase(key);
    writes.push_back(attempt(key, [this, &key] {
      const cluster::Object& object = *world_.objects.at(key);
      client_.remove(cluster::info(key.first).resource, object.namespace_name, object.name,
                     {.uid = object.uid});
    }));
  }
  kube::run_parallel(writes);
}

void Writer::grow_claims(const listeners::StringMap& sizes) {
  for (const auto& claim : sizes) {
    attempt({cluster::Kind::claim, claim.first}, [this, &claim] {
      Json patch;
      patch["spec"]["resources"]["requests"]["storage"] = claim.second;
      caches_.put(cluster::Kind::claim,
                  client_.merge_patch(kube::resources::volume_claims, world_.cluster->spec.namespace_name,
                                      claim.first, patch));
    })();
  }
}

std::vector<Problem> Writer::refusals() const {
  std::vector<Problem> problems;
  problems.reserve(refusals_.size());
  for (const auto& [key, problem] : refusals_) problems.push_back(problem);
  return problems;
}

}  // namespace herald::controller

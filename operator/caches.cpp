#include "operator/caches.h"

namespace herald::controller {
namespace {

using cluster::Kind;
using cluster::Object;

std::string key_of(const Object& object) { return object.namespace_name + "/" + object.cluster; }
std::string namespace_of(const std::string& key) { return key.substr(0, key.find('/')); }
std::string name_in(const std::string& key) { return key.substr(key.find('/') + 1); }

std::string named_subject(const std::string& namespace_name, const cluster::ObjectKey& object) {
  return cluster::info(object.first).name + "/" + namespace_name + "/" + object.second;
}

}  // namespace

Caches::Caches(const kube::Client& client, std::vector<std::string> namespaces, kube::WorkQueue& queue)
    : client_(client),
      queue_(queue),
      nodes_(client, {.resource = kube::resources::nodes,
                      .slim = cluster::read_node,
                      .on_change =
                          [this](const auto* before, const auto* after) {
                            queue_followers("Node/" + (after ? after : before)->name);
                          }}),
      gateways_(client, {.resource = cluster::gateways,
                         .slim =
                             [](const Json& gateway) {
                               return Gateway{
                                   text_at(gateway, "metadata", "namespace") + "/" + name_of(gateway),
                                   cluster::read_gateway(gateway)};
                             },
                         .on_change =
                             [this](const auto* before, const auto* after) {
                               queue_followers("Gateway/" + (after ? after : before)->key);
                             }}) {
  if (namespaces.empty()) namespaces.emplace_back();
  for (const auto& name : namespaces) scopes_[name] = watch_scope(name);
}

Caches::Scope Caches::watch_scope(const std::string& namespace_name) {
  using ClusterCache = kube::Cache<cluster::KafkaCluster>;
  Scope scope;
  const auto queue_cluster = [this](const cluster::KafkaCluster* before, const cluster::KafkaCluster* after) {
    const auto& spec = (after ? after : before)->spec;
    queue_.add(spec.namespace_name + "/" + spec.name);
  };
  scope.clusters =
      std::make_unique<ClusterCache>(client_, ClusterCache::Options{.resource = cluster::kafka_clusters,
                                                                    .query = {namespace_name},
                                                                    .slim = cluster::read_kafka_cluster,
                                                                    .on_change = queue_cluster});
  const auto queue_owners = [this](const Object* before, const Object* after) {
    for (const Object* object : {before, after}) {
      if (object != nullptr) queue_.add(key_of(*object));
    }
  };
  for (const auto& info : cluster::kinds()) {
    scope.objects[info.kind] = std::make_unique<ObjectCache>(
        client_,
        ObjectCache::Options{
            .resource = info.resource,
            .query = {namespace_name, cluster::label::cluster},
            .slim = [kind = info.kind](const Json& object) { return cluster::read_object(kind, object); },
            .index = key_of,
            .on_change = queue_owners,
            // The Gateway API may be installed at any time.
            .on_state = [this, subject = info.resource.group] { queue_followers(subject); }});
  }
  return scope;
}

const Caches::Scope& Caches::scope(const std::string& namespace_name) const {
  return scopes_.at(scopes_.contains("") ? "" : namespace_name);
}

std::string Caches::trouble() const {
  std::vector<const kube::Store*> stores{&nodes_, &gateways_};
  for (const auto& [name, scope] : scopes_) {
    stores.push_back(scope.clusters.get());
    for (const auto& [kind, cache] : scope.objects) stores.push_back(cache.get());
  }
  for (const kube::Store* store : stores) {
    if (store->synced()) continue;
    const auto error = store->error();
    return error ? error->what() : "listing";
  }
  return "";
}

void Caches::queue_followers(const std::string& subject) {
  const std::lock_guard lock(mutex_);
  for (const auto& key : cluster::lookup(subjects_, subject).clusters) queue_.add(key);
}

void Caches::follow(const std::string& key, const std::set<std::string>& subjects) {
  // Destroyed after the lock is released, as a watch waits for its handler, which takes the lock.
  std::vector<Subject> unfollowed;
  const std::lock_guard lock(mutex_);
  for (const auto& subject : subjects) subjects_[subject].clusters.insert(key);
  for (const auto& subject : std::exchange(followed_[key], subjects)) {
    if (subjects.contains(subject)) continue;
    subjects_[subject].clusters.erase(key);
    if (subjects_[subject].clusters.empty())
      unfollowed.push_back(std::move(subjects_.extract(subject).mapped()));
  }
  if (subjects.empty()) followed_.erase(key);
}

void Caches::forget(const std::string& key) { follow(key, {}); }

std::shared_ptr<Caches::ObjectCache> Caches::watch_named(const std::string& subject,
                                                         const std::string& namespace_name,
                                                         const cluster::ObjectKey& object) {
  {
    const std::lock_guard lock(mutex_);
    if (auto watch = subjects_.at(subject).watch) return watch;
  }
  const auto changed = [this, subject] { queue_followers(subject); };
  const auto made = std::make_shared<ObjectCache>(
      client_, ObjectCache::Options{
                   .resource = cluster::info(object.first).resource,
                   .query = {.namespace_name = namespace_name, .fields = "metadata.name=" + object.second},
                   .slim = [kind = object.first](
                               const Json& manifest) { return cluster::read_object(kind, manifest); },
                   .on_change = [changed](const Object*, const Object*) { changed(); },
                   .on_state = changed});
  const std::lock_guard lock(mutex_);
  auto& watch = subjects_.at(subject).watch;
  if (!watch) watch = made;
  return watch;
}

std::shared_ptr<const cluster::KafkaCluster> Caches::cluster(const std::string& key) const {
  return scope(namespace_of(key)).clusters->get(namespace_of(key), name_in(key));
}

bool Caches::fill(const std::string& key, cluster::World& world) {
  const std::string namespace_name = namespace_of(key);
  std::set<std::string> nodes;
  for (const auto& [kind, cache] : scope(namespace_name).objects) {
    for (auto& object : cache->list(key)) {
      if (const auto* pod = object->as<cluster::Pod>(); pod != nullptr && !pod->node.empty())
        nodes.insert(pod->node);
      world.objects[{kind, object->name}] = object;
    }
  }
  const auto references = cluster::references(world);

  // Followed before they are read, so that no change falls in between.
  std::set<std::string> subjects;
  for (const auto& node : nodes) subjects.insert("Node/" + node);
  for (const auto& gateway : references.gateways)
    subjects.insert({"Gateway/" + gateway, cluster::gateways.group});
  for (const auto& object : references.objects) subjects.insert(named_subject(namespace_name, object));
  follow(key, subjects);

  for (const auto& name : nodes) {
    if (auto node = nodes_.get("", name)) world.nodes[name] = std::move(node);
  }
  for (const auto& name : references.gateways) {
    if (const auto gateway = gateways_.get(namespace_of(name), name_in(name)))
      world.gateways[name] = gateway->facts;
  }
  bool complete = true;
  for (const auto& object : references.objects) {
    const auto watch = watch_named(named_subject(namespace_name, object), namespace_name, object);
    if (const auto error = watch->error(); error && !watch->synced()) throw kube::ApiError(*error);
    complete &= watch->synced();
    if (auto found = watch->get(namespace_name, object.second)) world.named[object] = std::move(found);
  }
  return complete;
}

bool Caches::serves(Kind kind, const std::string& namespace_name) const {
  return scope(namespace_name).objects.at(kind)->served();
}

void Caches::put(Kind kind, const Json& object) {
  scope(text_at(object, "metadata", "namespace")).objects.at(kind)->put(object);
}

void Caches::put_cluster(const Json& object) {
  scope(text_at(object, "metadata", "namespace")).clusters->put(object);
}

}  // namespace herald::controller

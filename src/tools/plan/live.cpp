#include "tools/plan/live.h"

#include "base/strings.h"

namespace herald::plan {
namespace {

using cluster::World;

// Makes a merge patch remove what the last applied version had, and this one has not.
void mark_removed(Json& patch, const Json& last) {
  if (!patch.is_object() || !last.is_object()) return;
  for (const auto& item : last.items()) mark_removed(patch[item.key()], item.value());
}

void read_labelled(const kube::Client& client, Snapshot& snapshot) {
  const auto& spec = snapshot.world.cluster->spec;
  for (const auto& info : cluster::kinds()) {
    try {
      client.list(
          info.resource, {spec.namespace_name, std::string(cluster::label::cluster) + "=" + spec.name},
          [&](const Json& manifest) {
            auto object = std::make_shared<const cluster::Object>(cluster::read_object(info.kind, manifest));
            if (info.kind == cluster::Kind::service) snapshot.services[object->name] = manifest;
            snapshot.world.objects[{info.kind, object->name}] = object;
          });
    } catch (const kube::ApiError& error) {
      if (error.code() != 404) throw;  // the Gateway API need not be installed
    }
  }
}

void read_references(const kube::Client& client, World& world) {
  const auto references = cluster::references(world);
  for (const auto& key : references.objects) {
    if (world.named.contains(key)) continue;
    if (const auto found =
            client.get(cluster::info(key.first).resource, world.cluster->spec.namespace_name, key.second))
      world.named[key] = std::make_shared<const cluster::Object>(cluster::read_object(key.first, *found));
  }
  for (const auto& key : references.gateways) {
    const auto parts = split_at(key, '/');
    if (const auto found = client.get(cluster::gateways, parts.at(0), parts.at(1)))
      world.gateways[key] = cluster::read_gateway(*found);
  }
}

}  // namespace

Json try_apply(const kube::Client& client, const Json& manifest, const Json& live) {
  const kube::WriteOptions dry{.dry_run = true};
  if (live.is_null()) return client.create(cluster::kafka_clusters, manifest, dry);
  Json patch = {{"spec", at(manifest, "spec").is_null() ? Json::object() : manifest["spec"]}};
  patch["metadata"]["annotations"] = Json::object();
  patch["metadata"]["annotations"].update(
      value_at<listeners::StringMap>(manifest, "metadata", "annotations"));
  const std::string applied =
      text_at(live, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration");
  // Where kubectl has left no note, the file is taken for the whole spec.
  const Json last = Json::accept(applied) ? Json::parse(applied) : Json{{"spec", live["spec"]}};
  mark_removed(patch["spec"], at(last, "spec"));
  mark_removed(patch["metadata"]["annotations"], at(last, "metadata", "annotations"));
  return client.merge_patch(cluster::kafka_clusters, text_at(live, "metadata", "namespace"), name_of(live),
                            patch, dry);
}

Snapshot read_snapshot(const kube::Client& client, const Json& wanted, const Json& live) {
  Snapshot snapshot;
  World& world = snapshot.world;
  world.now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  world.cluster = std::make_shared<const cluster::KafkaCluster>(cluster::read_kafka_cluster(wanted));
  read_labelled(client, snapshot);
  read_references(client, world);
  if (!live.is_null()) {
    const auto next = std::exchange(
        world.cluster, std::make_shared<const cluster::KafkaCluster>(cluster::read_kafka_cluster(live)));
    read_references(client, world);
    world.cluster = next;
  }
  for (const auto& [key, object] : world.objects) {
    const auto* pod = object->as<cluster::Pod>();
    if (pod == nullptr || pod->node.empty() || world.nodes.contains(pod->node)) continue;
    if (const auto node = client.get(kube::resources::nodes, "", pod->node))
      world.nodes[pod->node] = std::make_shared<const listeners::NodeFacts>(cluster::read_node(*node));
  }
  return snapshot;
}

}  // namespace herald::plan

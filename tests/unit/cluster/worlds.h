#pragma once

#include "cluster/decide.h"
#include "listeners/names.h"
#include "listeners/schema.h"

// Making the inputs of decide().
namespace herald::cluster {

inline KafkaCluster make_cluster(const Json& spec) {
  const Json metadata = {{"name", "events"}, {"namespace", "kafka"}, {"uid", "uid"}, {"generation", 1}};
  return read_kafka_cluster(listeners::with_defaults({{"metadata", metadata}, {"spec", spec}}));
}

inline World make_world(const char* spec = "{}") {
  return {.installation = {"herald:1", "apache/kafka:4.3.1", "cluster.local", "herald-system"},
          .now = Moment(std::chrono::seconds(1'800'000'000)),
          .cluster = std::make_shared<KafkaCluster>(make_cluster(Json::parse(spec)))};
}

template <typename T>
std::shared_ptr<const Object> make_object(T details, Object object = {}) {
  object.details = Object::Boxed<T>{std::make_shared<const T>(std::move(details))};
  return std::make_shared<const Object>(std::move(object));
}

inline void store(World& world, const Manifest& manifest) {
  world.objects[{manifest.kind, manifest.name()}] =
      std::make_shared<const Object>(read_object(manifest.kind, manifest.body));
}

}  // namespace herald::cluster

#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "cluster/objects.h"
#include "cluster/steps/step.h"
#include "cluster/view.h"

namespace herald::cluster {

// How the operator was installed.
struct Installation {
  std::string sidecar_image;
  std::string kafka_image;
  std::string cluster_domain = "cluster.local";
  std::string operator_namespace;
};

using ObjectKey = std::pair<Kind, std::string>;

// All that is known about one cluster at one moment.
struct World {
  Installation installation;
  Moment now;
  std::shared_ptr<const KafkaCluster> cluster;
  std::map<ObjectKey, std::shared_ptr<const Object>> objects;  // with the cluster's label
  std::map<ObjectKey, std::shared_ptr<const Object>> named;    // that the spec refers to
  std::map<std::string, std::shared_ptr<const listeners::NodeFacts>> nodes;
  std::map<std::string, listeners::GatewayFacts> gateways;  // by gateway_key
  std::shared_ptr<const View> view;                         // the latest, however old
  bool view_is_recent = false;                              // and no step was taken on it
  std::optional<Step> done;                                 // carried out, and not yet noted in the record
  StepFailures failures;

  // Null if there is none.
  template <typename T>
  const T* find(Kind kind, const std::string& name) const {
    const auto found = objects.find({kind, name});
    return found == objects.end() ? nullptr : found->second->template as<T>();
  }
  template <typename T>
  const T* find_named(Kind kind, const std::string& name) const {
    const auto found = named.find({kind, name});
    return found == named.end() ? nullptr : found->second->template as<T>();
  }
  // Empty if there is no such Secret.
  const StringMap& secret_data(const std::string& name) const;
};

// The spec that is in force: the last accepted one while the cluster is paused or its spec is refused.
// Nothing if there has been none.
std::optional<listeners::Spec> spec_in_force(const World& world);

// What that spec refers to by name. It needs only the world's cluster and objects.
struct References {
  std::set<ObjectKey> objects;
  std::set<std::string> gateways;
};
References references(const World& world);

listeners::Facts gather_facts(const World& world, const listeners::Spec& spec,
                              const std::vector<int>& node_ids);

// The value at a key, or an empty one.
template <typename Map>
const typename Map::mapped_type& lookup(const Map& map, const typename Map::key_type& key) {
  static const typename Map::mapped_type none{};
  const auto found = map.find(key);
  return found == map.end() ? none : found->second;
}

}  // namespace herald::cluster

#pragma once

#include <span>
#include <string>

#include "kube/resource.h"

namespace herald::cluster {

// What belongs to a cluster. All of it carries the cluster label.
enum class Kind {
  secret,
  config_map,
  service,
  tls_route,
  tcp_route,
  ingress,
  service_account,
  role,
  role_binding,
  network_policy,
  disruption_budget,
  stateful_set,
  pod,
  claim,
};

struct KindInfo {
  Kind kind;
  std::string name;
  kube::Resource resource;
  std::string api_version() const;
};

std::span<const KindInfo> kinds();
const KindInfo& info(Kind kind);
// By its name in a manifest; null for any other.
const KindInfo* find_kind(std::string_view name);

inline const kube::Resource kafka_clusters{"kafka.herald.dev", "v1", "kafkaclusters"};
inline constexpr const char* kafka_cluster_api_version = "kafka.herald.dev/v1";
inline const kube::Resource gateways{"gateway.networking.k8s.io", "v1", "gateways"};

namespace label {
inline constexpr const char* cluster = "kafka.herald.dev/cluster";
inline constexpr const char* role = "kafka.herald.dev/role";
inline constexpr const char* listener = "kafka.herald.dev/listener";
inline constexpr const char* broker = "kafka.herald.dev/broker";
inline constexpr const char* managed_by = "app.kubernetes.io/managed-by";
}  // namespace label

namespace annotation {
inline constexpr const char* pause = "kafka.herald.dev/pause";
inline constexpr const char* restart = "kafka.herald.dev/restart";
inline constexpr const char* rotate = "kafka.herald.dev/rotate-authorities";
// On a pod of the user's: the container that runs Kafka.
inline constexpr const char* container = "kafka.herald.dev/container";
inline constexpr const char* pod_template = "kafka.herald.dev/template";
}  // namespace annotation

}  // namespace herald::cluster

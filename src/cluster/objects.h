#pragma once

#include <chrono>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "cluster/kinds.h"
#include "listeners/facts.h"
#include "listeners/plan.h"

// Manifests, cut down to what Herald acts on.
namespace herald::cluster {

using Moment = std::chrono::sys_seconds;
using listeners::StringMap;
using listeners::Strings;

struct Pod {
  std::string uid;
  std::string node;
  std::string ip;
  std::string template_digest;
  std::optional<listeners::Report> report;  // nothing until Kafka has started
  Moment created;
  Moment ready_changed;
  bool ready = false;
  bool terminating = false;
  bool running = false;  // the kafka container is
  bool failing = false;  // a container crashed, or cannot be started
  bool restart_requested = false;
  int restarts = 0;
  std::string trouble;  // Kubernetes' account of why it is not running
  bool operator==(const Pod&) const = default;
};

struct Claim {
  std::string uid;
  std::string size;
  bool bound = false;
  bool operator==(const Claim&) const = default;
};

struct StatefulSet {
  int replicas = 0;
  std::string service_name;
  listeners::Storage storage;  // of its claim template, which cannot change
  int first_ordinal = 0;
  bool rolling = false;  // Kubernetes itself is replacing its pods
  bool operator==(const StatefulSet&) const = default;
};

struct Secret {
  StringMap data;
  std::string version;
  bool operator==(const Secret&) const = default;
};

struct Object {
  std::string namespace_name;
  std::string name;
  std::string uid;
  std::string cluster;  // the labels
  std::string listener;
  bool managed = false;
  std::string owner_uid;
  bool terminating = false;
  std::size_t content = 0;  // a hash of all but the status, to notice edits by others
  // The large ones are held by pointer, so that the many small objects stay small.
  template <typename T>
  struct Boxed {
    std::shared_ptr<const T> value;
    bool operator==(const Boxed& other) const { return *value == *other.value; }
  };
  std::variant<std::monostate, Boxed<Pod>, Boxed<Claim>, Boxed<StatefulSet>, Boxed<Secret>,
               Boxed<listeners::Plan>, Boxed<listeners::ServiceFacts>, Boxed<listeners::RouteFacts>>
      details;
  bool operator==(const Object&) const = default;

  // Null if it is something else.
  template <typename T>
  const T* as() const {
    const auto* boxed = std::get_if<Boxed<T>>(&details);
    return boxed ? boxed->value.get() : nullptr;
  }
};

struct KafkaCluster {
  std::string uid;
  std::int64_t generation = 0;
  bool terminating = false;
  bool paused = false;
  std::string restart_request;
  std::string rotation_request;
  listeners::Spec spec;
  std::vector<Problem> problems;  // with the spec
  std::string spec_json;
  std::string status_json;
  bool operator==(const KafkaCluster&) const = default;
};

Object read_object(Kind kind, const nlohmann::json& manifest);
KafkaCluster read_kafka_cluster(const nlohmann::json& manifest);
listeners::NodeFacts read_node(const nlohmann::json& manifest);
listeners::GatewayFacts read_gateway(const nlohmann::json& manifest);

std::string format_time(Moment moment);

}  // namespace herald::cluster

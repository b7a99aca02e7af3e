#include "cluster/objects.h"

#include <fmt/chrono.h>

#include <ctime>

#include "base/hash.h"
#include "base/json.h"
#include "listeners/schema.h"

namespace herald::cluster {
namespace {

Moment parse_time(const std::string& text) {
  std::tm parts{};
  if (strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr) return {};
  return Moment(std::chrono::seconds(timegm(&parts)));
}

void read_container(const Json& status, const std::string& kafka_container, Pod& pod) {
  const std::string name = text_at(status, "name");
  const std::string reason = text_at(status, "state", "waiting", "reason");
  const Json& exit_code = at(status, "state", "terminated", "exitCode");
  if (!reason.empty() && reason != "PodInitializing" && reason != "ContainerCreating") {
    pod.failing = true;
    pod.trouble = fmt::format("container {}: {}", name, reason);
  }
  if (name != kafka_container) return;
  pod.running = !at(status, "state", "running").is_null();
  pod.restarts = value_at<int>(status, "restartCount");
  if (!pod.ready && !pod.terminating && (pod.restarts > 0 || !exit_code.is_null())) {
    pod.failing = true;
    if (pod.trouble.empty() || reason == "CrashLoopBackOff")
      pod.trouble = "Kafka has exited; see the pod's log";
  }
}

Pod read_pod(const Json& manifest) {
  const Json& annotations = at(manifest, "metadata", "annotations");
  Pod pod{.uid = text_at(manifest, "metadata", "uid"),
          .node = text_at(manifest, "spec", "nodeName"),
          .ip = text_at(manifest, "status", "podIP"),
          .template_digest = text_at(annotations, annotation::pod_template),
          .created = parse_time(text_at(manifest, "metadata", "creationTimestamp")),
          .terminating = !at(manifest, "metadata", "deletionTimestamp").is_null(),
          .restart_requested = annotations.contains(annotation::restart)};
  if (const auto report = text_at(annotations, listeners::report_annotation); Json::accept(report)) {
    pod.report = listeners::read_report(report);
  }
  for (const Json& condition : at(manifest, "status", "conditions")) {
    const std::string type = text_at(condition, "type");
    const bool holds = text_at(condition, "status") == "True";
    if (type == "Ready") {
      pod.ready = holds && !pod.terminating;
      pod.ready_changed = parse_time(text_at(condition, "lastTransitionTime"));
    } else if (type == "PodScheduled" && !holds) {
      pod.trouble = text_at(condition, "message");
    }
  }
  const std::string container = text_at(annotations, annotation::container);
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Json& status : at(manifest, "status", list))
      read_container(status, container.empty() ? "kafka" : container, pod);
  }
  return pod;
}

listeners::ServiceFacts read_service(const Json& manifest) {
  listeners::ServiceFacts service{.ip_families = value_at<Strings>(manifest, "spec", "ipFamilies")};
  const Json& ports = at(manifest, "spec", "ports");
  if (!ports.empty()) service.node_port = value_at<int>(ports.front(), "nodePort");
  for (const Json& ingress : at(manifest, "status", "loadBalancer", "ingress")) {
    if (ingress.contains("hostname")) service.balancer_names.push_back(text_at(ingress, "hostname"));
    if (ingress.contains("ip")) service.balancer_ips.push_back(text_at(ingress, "ip"));
  }
  return service;
}

listeners::RouteFacts read_route(const Json& manifest) {
  listeners::RouteFacts route;
  for (const Json& parent : at(manifest, "status", "parents")) {
    for (const Json& condition : at(parent, "conditions")) {
      if (text_at(condition, "type") != "Accepted") continue;
      if (text_at(condition, "status") == "True") return {.accepted = true};
      const std::string message = text_at(condition, "message");
      route.refusal = text_at(condition, "reason") + (message.empty() ? "" : " (" + message + ")");
    }
  }
  return route;
}

StatefulSet read_stateful_set(const Json& manifest) {
  StatefulSet set{
      .replicas = value_at<int>(manifest, "spec", "replicas"),
      .service_name = text_at(manifest, "spec", "serviceName"),
      .first_ordinal = value_at<int>(manifest, "spec", "ordinals", "start"),
      .rolling = text_at(manifest, "spec", "updateStrategy", "type") != "OnDelete" &&
                 at(manifest, "status", "currentRevision") != at(manifest, "status", "updateRevision")};
  if (const Json& claims = at(manifest, "spec", "volumeClaimTemplates"); !claims.empty()) {
    set.storage = {text_at(claims.front(), "spec", "resources", "requests", "storage"),
                   text_at(claims.front(), "spec", "storageClassName")};
  }
  return set;
}

Secret read_secret(const Json& manifest) {
  Secret secret{.version = text_at(manifest, "metadata", "resourceVersion")};
  for (const auto& item : at(manifest, "data").items()) {
    secret.data[item.key()] = base64_decode(item.value().get<std::string>());
  }
  return secret;
}

std::size_t hash_content(const Json& manifest) {
  std::size_t hash = 0;
  const auto mix = [&hash](const Json& part) { hash = hash * 1'000'003 + std::hash<Json>{}(part); };
  for (const char* field : {"spec", "data", "rules", "subjects"}) mix(at(manifest, field));
  for (const char* field : {"uid", "labels", "annotations", "ownerReferences"})
    mix(at(manifest, "metadata", field));
  return hash;
}

template <typename T>
Object::Boxed<T> box(T value) {
  return {std::make_shared<const T>(std::move(value))};
}

decltype(Object::details) read_details(Kind kind, const Json& manifest) {
  switch (kind) {
    case Kind::pod:
      return box(read_pod(manifest));
    case Kind::claim:
      return box(Claim{text_at(manifest, "metadata", "uid"),
                       text_at(manifest, "spec", "resources", "requests", "storage"),
                       text_at(manifest, "status", "phase") == "Bound"});
    case Kind::stateful_set:
      return box(read_stateful_set(manifest));
    case Kind::secret:
      return box(read_secret(manifest));
    case Kind::service:
      return box(read_service(manifest));
    case Kind::tls_route:
    case Kind::tcp_route:
      return box(read_route(manifest));
    case Kind::config_map:
      try {
        return box(listeners::read_plan(text_at(manifest, "data", listeners::plan_key)));
      } catch (const std::exception&) {
        return {};  // a damaged plan counts as a missing one, and is written anew
      }
    default:
      return {};
  }
}

}  // namespace

Object read_object(Kind kind, const Json& manifest) {
  const Json& metadata = at(manifest, "metadata");
  Object object{.namespace_name = text_at(metadata, "namespace"),
                .name = text_at(metadata, "name"),
                .uid = text_at(metadata, "uid"),
                .cluster = text_at(metadata, "labels", label::cluster),
                .listener = text_at(metadata, "labels", label::listener),
                .managed = text_at(metadata, "labels", label::managed_by) == "herald",
                .terminating = metadata.contains("deletionTimestamp"),
                .content = kind == Kind::pod || kind == Kind::claim ? 0 : hash_content(manifest),
                .details = read_details(kind, manifest)};
  for (const Json& owner : at(metadata, "ownerReferences")) {
    if (value_at<bool>(owner, "controller")) object.owner_uid = text_at(owner, "uid");
  }
  return object;
}

KafkaCluster read_kafka_cluster(const Json& manifest) {
  const Json& metadata = at(manifest, "metadata");
  KafkaCluster cluster{.uid = text_at(metadata, "uid"),
                       .generation = value_at<std::int64_t>(metadata, "generation"),
                       .terminating = metadata.contains("deletionTimestamp"),
                       .paused = text_at(metadata, "annotations", annotation::pause) == "true",
                       .restart_request = text_at(metadata, "annotations", annotation::restart),
                       .rotation_request = text_at(metadata, "annotations", annotation::rotate),
                       .spec = listeners::parse_spec(manifest),
                       .spec_json = dump(at(manifest, "spec")),
                       .status_json = dump(at(manifest, "status"))};
  cluster.problems = listeners::validate(cluster.spec);
  return cluster;
}

listeners::NodeFacts read_node(const Json& manifest) {
  listeners::NodeFacts node{.name = name_of(manifest),
                            .labels = value_at<StringMap>(manifest, "metadata", "labels"),
                            .annotations = value_at<StringMap>(manifest, "metadata", "annotations")};
  // Nothing longer is a host name, and some controllers keep whole documents here.
  std::erase_if(node.annotations, [](const auto& annotation) { return annotation.second.size() > 253; });
  for (const Json& address : at(manifest, "status", "addresses")) {
    node.addresses.push_back({text_at(address, "type"), text_at(address, "address")});
  }
  return node;
}

listeners::GatewayFacts read_gateway(const Json& manifest) {
  listeners::GatewayFacts gateway;
  for (const Json& address : at(manifest, "status", "addresses"))
    gateway.addresses.push_back(text_at(address, "value"));
  for (const Json& listener : at(manifest, "spec", "listeners")) {
    gateway.listeners.push_back(
        {text_at(listener, "name"), text_at(listener, "protocol"), value_at<int>(listener, "port")});
  }
  return gateway;
}

std::string format_time(Moment moment) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(moment.time_since_epoch().count()));
}

}  // namespace herald::cluster

#include "cluster/manifests/pod_template.h"

#include <algorithm>

#include "cluster/manifests/workloads.h"
#include "listeners/listener_type.h"
#include "listeners/settings.h"

namespace herald::cluster {
namespace {

constexpr const char* start_script =
#include "start_kafka.inc"
    ;

Json restricted_container() {
  return Json::parse(
      R"({"securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true,
                                             "capabilities": {"drop": ["ALL"]}}})");
}

Json kafka_container(const Context& context, Role role) {
  const bool broker = role == Role::broker;
  const auto& pool = broker ? context.spec.brokers : context.spec.controllers;
  Json container = restricted_container();
  container.update(Json::parse(R"({
    "name": "kafka",
    "terminationMessagePolicy": "FallbackToLogsOnError",
    "env": [{"name": "LOG_DIR", "value": "/tmp/logs"}],
    "readinessProbe": {"httpGet": {"path": "/readyz"}, "periodSeconds": 1, "timeoutSeconds": 5, "failureThreshold": 30},
    "volumeMounts": [{"name": "data", "mountPath": "/var/lib/kafka/data"}, {"name": "herald", "mountPath": "/herald"},
                     {"name": "tmp", "mountPath": "/tmp"}]
  })"));
  container["image"] = context.record.image;
  container["command"] = {"bash", "-c", start_script};
  container["readinessProbe"]["httpGet"]["port"] = listeners::sidecar_port;
  if (pool.resources_json.empty()) {
    container["resources"]["requests"] = {{"cpu", "100m"}, {"memory", broker ? "1536Mi" : "768Mi"}};
  } else {
    container["resources"] = Json::parse(pool.resources_json);
  }
  // Half of a limit is left to the page cache.
  const bool limited = !at(container, "resources", "limits", "memory").is_null();
  const char* fixed_heap = broker ? "-Xmx1g" : "-Xmx512m";
  container["env"].push_back(
      {{"name", "HERALD_HEAP"}, {"value", limited ? "-XX:MaxRAMPercentage=50" : fixed_heap}});
  for (const int port : host_ports(context.spec, role))
    container["ports"].push_back({{"containerPort", port}, {"hostPort", port}});
  if (!broker) {
    // When the whole cluster is deleted, brokers need the quorum in order to stop cleanly.
    container["lifecycle"]["preStop"]["exec"]["command"] = {"bash", "-c",
                                                            "[[ ! -e /herald/orphaned ]] || sleep 10"};
  }
  return container;
}

bool has_named_items(const Json& list) {
  return list.is_array() && !list.empty() &&
         std::ranges::all_of(list, [](const Json& item) { return item.contains("name"); });
}

}  // namespace

Json sidecar_container(const std::string& image) {
  Json container = restricted_container();
  container.update(Json::parse(R"({
    "name": "sidecar",
    "command": ["/herald", "sidecar"],
    "env": [{"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "POD_UID", "valueFrom": {"fieldRef": {"fieldPath": "metadata.uid"}}},
            {"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}],
    "resources": {"requests": {"cpu": "5m", "memory": "16Mi"}, "limits": {"memory": "128Mi"}},
    "volumeMounts": [{"name": "herald", "mountPath": "/files"},
                     {"name": "herald-token", "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "readOnly": true}]
  })"));
  container["image"] = image;
  return container;
}

Json sidecar_volumes() {
  // The token has a volume of its own, so that only the sidecar has it.
  return Json::parse(R"([
    {"name": "herald", "emptyDir": {"medium": "Memory"}},
    {"name": "herald-token", "projected": {"sources": [
      {"serviceAccountToken": {"path": "token"}},
      {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
      {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]}}]}}
  ])");
}

std::vector<int> host_ports(const listeners::Spec& spec, Role role) {
  std::vector<int> ports;
  for (const auto& listener : spec.listeners) {
    if (role == Role::broker && listeners::type_of(listener).host_port) ports.push_back(listener.port);
  }
  std::ranges::sort(ports);
  return ports;
}

Json pod_template(const Context& context, Role role) {
  const auto& spec = context.spec;
  const Json selector = pod_selector(spec, role);
  Json pod = Json::parse(R"({
    "metadata": {"labels": {"app.kubernetes.io/name": "kafka"},
                 "annotations": {"kubectl.kubernetes.io/default-container": "kafka"}},
    "spec": {
      "automountServiceAccountToken": false,
      "enableServiceLinks": false,
      "terminationGracePeriodSeconds": 120,
      "securityContext": {"runAsNonRoot": true, "runAsUser": 1000, "runAsGroup": 1000, "fsGroup": 1000,
                          "fsGroupChangePolicy": "OnRootMismatch", "seccompProfile": {"type": "RuntimeDefault"}}
    }
  })");
  Json& pod_spec = pod["spec"];
  pod_spec["serviceAccountName"] = service_account_name(spec);
  pod_spec["containers"].push_back(kafka_container(context, role));
  // Not an init container: the kubelet takes up to a second to notice that one has started.
  pod_spec["containers"].push_back(sidecar_container(context.world.installation.sidecar_image));
  pod_spec["volumes"] = sidecar_volumes();
  pod_spec["volumes"].push_back({{"name", "tmp"}, {"emptyDir", Json::object()}});
  for (const char* key : {"topology.kubernetes.io/zone", "kubernetes.io/hostname"}) {
    // Anti-affinity, as a spread constraint is not scored on nodes that lack one of the keys.
    const Json term = {{"topologyKey", key}, {"labelSelector", {{"matchLabels", selector}}}};
    pod_spec["affinity"]["podAntiAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"].push_back(
        {{"weight", 100}, {"podAffinityTerm", term}});
  }

  const auto& wishes = (role == Role::broker ? spec.brokers : spec.controllers).pod_template_json;
  if (!wishes.empty()) overlay(pod, Json::parse(wishes));
  pod["metadata"]["labels"].update(selector);
  pod["metadata"]["annotations"][annotation::pod_template] = template_digest(context, role);
  return pod;
}

void overlay(Json& base, const Json& patch) {
  if (base.is_object() && patch.is_object()) {
    for (const auto& item : patch.items()) {
      if (item.value().is_null()) {
        base.erase(item.key());
      } else {
        overlay(base[item.key()], item.value());
      }
    }
  } else if (base.is_array() && has_named_items(patch)) {
    for (const Json& item : patch) {
      const auto twin = std::find_if(base.begin(), base.end(),
                                     [&](const Json& own) { return at(own, "name") == item["name"]; });
      if (twin == base.end()) {
        base.push_back(item);
      } else {
        overlay(*twin, item);
      }
    }
  } else {
    base = patch;
  }
}

}  // namespace herald::cluster

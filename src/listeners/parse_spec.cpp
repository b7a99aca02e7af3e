#include <fmt/core.h>

#include <cmath>

#include "base/json.h"
#include "base/strings.h"
#include "listeners/schema.h"

namespace herald::listeners {
namespace {

std::string unread_json(const Json& value) { return value.is_null() ? "" : dump(value); }

// Of a duration such as 1h30m; 0 for any other text.
std::int64_t duration_seconds(std::string_view text) {
  std::int64_t total = 0;
  for (const auto& [unit, seconds] : {std::pair{'h', 3600}, std::pair{'m', 60}, std::pair{'s', 1}}) {
    const std::size_t digits = text.find_first_not_of("0123456789");
    if (digits == 0 || digits > 6 || text[digits] != unit) continue;
    total += std::int64_t{*whole_number(text.substr(0, digits))} * seconds;
    text.remove_prefix(digits + 1);
  }
  return text.empty() ? total : 0;
}

StringMap parse_settings(const Json& settings, std::string_view where) {
  StringMap parsed;
  for (const auto& setting : settings.items()) {
    const Json& value = setting.value();
    if (value.is_structured()) {
      throw Error({fmt::format("{}[{}]", where, setting.key()), "not a Kafka setting",
                   "use a string, number or boolean as its value; write a list as \"a,b\""});
    }
    std::string& text = parsed[setting.key()];
    text = value.is_string() ? value.get<std::string>() : dump(value);
    // Kafka reads neither 1e9 nor 1000000000.0 as an integer.
    if (value.is_number_float() && std::trunc(value.get<double>()) == value.get<double>()) {
      text = fmt::format("{:.0f}", value.get<double>());
    }
  }
  return parsed;
}

EntryOptions parse_entry_options(const Json& entry, const char* host_field, const char* port_field) {
  return {.host = text_at(entry, host_field),
          .port = value_at<int>(entry, port_field),
          .node_port = value_at<int>(entry, "nodePort"),
          .load_balancer_ip = text_at(entry, "loadBalancerIP"),
          .external_ips = value_at<Strings>(entry, "externalIPs"),
          .annotations = value_at<StringMap>(entry, "annotations"),
          .labels = value_at<StringMap>(entry, "labels")};
}

Listener parse_listener(const Json& json) {
  const std::string name = text_at(json, "name");
  const Json& authentication = at(json, "authentication");
  const Json& node_address = at(json, "nodeAddress");
  Listener listener{.name = name,
                    .type = text_at(json, "type"),
                    .port = value_at<int>(json, "port"),
                    .tls = value_at<bool>(json, "tls"),
                    .insecure = value_at<bool>(json, "insecure"),
                    .authentication = {.type = text_at(authentication, "type"),
                                       .mechanism = text_at(authentication, "mechanism"),
                                       .config = parse_settings(
                                           at(authentication, "config"),
                                           fmt::format("spec.listeners[{}].authentication.config", name)),
                                       .secret_name = text_at(authentication, "secretName")},
                    .certificate = {.secret_name = text_at(json, "certificate", "secretName"),
                                    .extra_names = value_at<Strings>(json, "certificate", "extraNames")},
                    .advertised_host = text_at(json, "advertisedHost"),
                    .advertised_port = value_at<int>(json, "advertisedPort"),
                    .base_port = value_at<int>(json, "basePort"),
                    .annotations = value_at<StringMap>(json, "annotations"),
                    .labels = value_at<StringMap>(json, "labels"),
                    .class_name = text_at(json, "className"),
                    .source_ranges = value_at<Strings>(json, "sourceRanges"),
                    .traffic_policy = text_at(json, "trafficPolicy"),
                    .ip_families = value_at<Strings>(json, "ipFamilies"),
                    .ip_family_policy = text_at(json, "ipFamilyPolicy"),
                    .shared_ip = text_at(json, "sharedIP"),
                    .node_address = {.types = value_at<Strings>(node_address, "types"),
                                     .ip_family = text_at(node_address, "ipFamily"),
                                     .cidr = text_at(node_address, "cidr"),
                                     .label = text_at(node_address, "label"),
                                     .annotation = text_at(node_address, "annotation")},
                    .gateway = {.name = text_at(json, "gateway", "name"),
                                .namespace_name = text_at(json, "gateway", "namespace"),
                                .section_name = text_at(json, "gateway", "sectionName")},
                    .max_connections = value_at<int>(json, "maxConnections"),
                    .max_connection_rate = value_at<int>(json, "maxConnectionRate"),
                    .settle_seconds = value_at<int>(json, "settleSeconds"),
                    .allowed_peers_json = unread_json(at(json, "allowedPeers")),
                    .bootstrap_enabled = at(json, "bootstrap", "enabled") != false,
                    .bootstrap = parse_entry_options(at(json, "bootstrap"), "host", "port")};
  if (json.contains("allocateNodePorts"))
    listener.allocate_node_ports = json["allocateNodePorts"].get<bool>();
  for (const Json& broker : at(json, "brokers")) {
    listener.brokers[value_at<int>(broker, "id")] =
        parse_entry_options(broker, "advertisedHost", "advertisedPort");
  }
  return listener;
}

Pool parse_pool(const Json& json) {
  return {.replicas = value_at<int>(json, "replicas"),
          .storage = {.size = text_at(json, "storage", "size"),
                      .class_name = text_at(json, "storage", "className")},
          .resources_json = unread_json(at(json, "resources")),
          .jvm_options = text_at(json, "jvmOptions"),
          .pod_template_json = unread_json(at(json, "podTemplate"))};
}

}  // namespace

Spec parse_spec(const Json& manifest) {
  const Json& json = at(manifest, "spec");
  Spec spec{.name = name_of(manifest),
            .namespace_name = text_at(manifest, "metadata", "namespace"),
            .image = text_at(json, "image"),
            .metadata_version = text_at(json, "metadataVersion"),
            .deletion_policy = text_at(json, "deletionPolicy"),
            .config = parse_settings(at(json, "config"), "spec.config"),
            .deny_by_default = value_at<bool>(json, "denyByDefault"),
            .network_policy = value_at<bool>(json, "networkPolicy"),
            .certificate_seconds = duration_seconds(text_at(json, "certificates", "lifetime")),
            .authority_seconds = duration_seconds(text_at(json, "certificates", "authorityLifetime"))};
  if (spec.namespace_name.empty()) spec.namespace_name = "default";

  if (const Json& existing = at(json, "existing"); !existing.is_null()) {
    spec.existing = {.stateful_set = text_at(existing, "statefulSet"),
                     .node_id_offset = value_at<int>(existing, "nodeIdOffset"),
                     .restart_pods = value_at<bool>(existing, "restartPods"),
                     .admin_port = value_at<int>(existing, "admin", "port"),
                     .admin_secret_name = text_at(existing, "admin", "secretName")};
  } else {
    spec.controllers = parse_pool(at(json, "controllers"));
    spec.combined = value_at<bool>(json, "controllers", "combined");
    spec.brokers = parse_pool(at(json, "brokers"));
    spec.drain_bytes_per_second = value_at<std::int64_t>(json, "brokers", "drainBytesPerSecond");
  }

  for (const Json& user : at(json, "users")) {
    spec.users.push_back({.name = text_at(user, "name"),
                          .secret_name = text_at(user, "passwordSecret", "name"),
                          .secret_key = text_at(user, "passwordSecret", "key"),
                          .admin = value_at<bool>(user, "admin")});
  }
  for (const Json& listener : at(json, "listeners")) spec.listeners.push_back(parse_listener(listener));
  return spec;
}

}  // namespace herald::listeners

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "tools/lint/node.h"

namespace herald::lint {
namespace {

using listeners::list_entries;
using listeners::Properties;

constexpr std::string_view host_stand_in = "set-at-run-time-";
constexpr int port_stand_in = -7'000'000;
constexpr std::size_t max_stand_ins = 32;

constexpr const char* map_key = "listener.security.protocol.map";
constexpr const char* inter_name_key = "inter.broker.listener.name";
constexpr const char* inter_security_key = "security.inter.broker.protocol";

// The first unknown part of `marked`, as written.
std::string first_unknown(const std::string& marked) {
  const auto begin = marked.find(unknown_begins);
  return without_marks(marked.substr(begin, marked.find(unknown_ends, begin) - begin));
}

void check_quotes(Node& node, Findings& findings) {
  for (const auto& key : listener_keys()) {
    const std::string value = node.value(key);
    const bool quoted = value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
    if (!quoted || node.opaque.contains(key)) continue;
    node.settings[key].value = value.substr(1, value.size() - 2);
    findings.push_back(node.finding(node.scripted ? Severity::warning : Severity::error, "quoted-value", key,
                                    "Kafka takes the quotes for part of the value", "leave them out",
                                    node.value(key)));
  }
}

void check_placeholders(Node& node, Findings& findings) {
  const auto providers = list_entries(node.value("config.providers"));
  for (const auto& key : listener_keys()) {
    if (!node.has(key) || node.opaque.contains(key)) continue;
    std::string& value = node.settings[key].value;
    std::string marked = mark_placeholders(value);
    if (marked == value) continue;
    const auto at = std::ranges::mismatch(marked, value).in1 - marked.begin();
    const auto placeholder = first_unknown(marked.substr(static_cast<std::size_t>(at)));
    value = std::move(marked);
    if (std::ranges::any_of(providers,
                            [&](const auto& alias) { return placeholder.starts_with("${" + alias + ':'); })) {
      continue;
    }
    std::string name = placeholder.substr(placeholder.starts_with("_{") ? 1 : 0);
    std::erase_if(name, [](char c) { return contains("${}()<>% ", {&c, 1}); });
    const auto working = node.variable_brackets.first + name + node.variable_brackets.second;
    std::string corrected = without_marks(value);
    if (const auto found = corrected.find(placeholder); found != std::string::npos) {
      corrected.replace(found, placeholder.size(), working);
    }
    const auto remedy =
        fmt::format("write the value itself, or {} with {}", working,
                    node.prefix.empty() ? "a config provider named env" : name + " defined beforehand");
    findings.push_back(node.finding(
        node.scripted ? Severity::warning : Severity::error, "unexpanded-variable", key,
        node.scripted ? fmt::format("Kafka gets {} as it is, unless a start script replaces it", placeholder)
                      : fmt::format("nothing expands {}, so Kafka gets it as it is", placeholder),
        remedy, corrected));
  }
}

// Nothing if more than hosts and ports is unknown.
std::optional<std::string> with_stand_ins(Node& node, std::string list) {
  for (auto begin = list.find(unknown_begins); begin != std::string::npos;
       begin = list.find(unknown_begins)) {
    const auto end = list.find(unknown_ends, begin);
    if (end == std::string::npos || node.stand_ins.size() >= max_stand_ins) return std::nullopt;
    const auto stand_in = fmt::format("{}{:02}", host_stand_in, node.stand_ins.size());
    node.stand_ins[stand_in] = first_unknown(list);
    list.replace(begin, end + 1 - begin, stand_in);
  }
  auto entries = list_entries(list);
  for (auto& entry : entries) {
    if (is_known_host(entry)) continue;
    const auto name_end = entry.find("://");
    const auto colon = entry.rfind(':');
    if (name_end > entry.find(host_stand_in) || colon == name_end) return std::nullopt;
    if (is_known_host(entry.substr(colon))) continue;
    const auto stand_in = std::to_string(port_stand_in - static_cast<int>(node.stand_ins.size()));
    node.stand_ins[stand_in] = node.as_written(entry.substr(colon + 1));
    entry.replace(colon + 1, std::string::npos, stand_in);
  }
  return joined(entries, ",");
}

// What is certain about the node, in a form that Kafka's rules can read.
Properties known_properties(Node& node) {
  Properties properties;
  for (const auto& [key, setting] : node.settings) {
    std::optional<std::string> value = setting.value;
    const bool list = key == listeners_key || key == advertised_key;
    if (list && static_cast<std::size_t>(std::ranges::count(*value, ',')) >= max_listeners) {
      throw Error({fmt::format("{}:{}", setting.place.file, setting.place.line),
                   fmt::format("more listeners than the limit of {}", max_listeners), "use fewer"});
    }
    if (has_unknown(*value) && key != "zookeeper.connect")
      value = list ? with_stand_ins(node, *value) : std::nullopt;
    if (!value) node.opaque.insert(key);
    if (!node.opaque.contains(key)) properties[key] = *value;
  }
  // Doubt spreads to the defaults that depend on it.
  const auto doubt = [&node](const char* unset, std::initializer_list<const char*> sources) {
    if (node.has(unset)) return;
    if (std::ranges::any_of(sources, [&](const char* key) { return !node.knows(key); }))
      node.opaque.insert(unset);
  };
  doubt(listeners_key, {"host.name", "port"});
  doubt(advertised_key, {listeners_key, roles_key, "advertised.host.name", "advertised.port"});
  doubt(map_key, {roles_key, "controller.listener.names"});
  doubt("node.id", {"broker.id"});
  doubt(inter_name_key, {inter_security_key});
  if (std::ranges::any_of(node.opaque,
                          [](const auto& key) { return key.ends_with("sasl.enabled.mechanisms"); })) {
    node.opaque.insert("sasl.enabled.mechanisms");
  }
  if (!node.knows(listeners_key)) {
    // Kafka's default would bring in a listener that nobody named.
    auto assumed =
        listeners::parse_listener_list(listeners::setting_value(properties, advertised_key).value_or(""));
    if (assumed && !assumed->empty()) {
      for (auto& listener : *assumed) listener.port = 0;
      properties[listeners_key] = listeners::format_listener_list(*assumed);
    }
  }
  return properties;
}

bool is_certain(const Node& node, const listeners::RuleFinding& finding) {
  static const std::map<std::string, std::vector<const char*>> needs{
      {"process-roles", {roles_key}},
      {"node-id", {roles_key, "node.id"}},
      {"controller-names", {roles_key}},
      {"controller-listener", {roles_key}},
      {"inter-broker-listener", {advertised_key}},
      {"inter-broker-mechanism", {"sasl.enabled.mechanisms"}},
      {"no-broker-listener", {roles_key, advertised_key}},
      {"advertised-not-bound", {advertised_key}},
      {"quorum-missing", {"controller.quorum.bootstrap.servers"}},
      {"quorum-membership", {roles_key}},
  };
  const auto knows = [&node](const char* key) { return node.knows(key); };
  if (finding.rule == "unmapped-listener" && !knows(listeners_key) && !knows(advertised_key)) return false;
  const auto found = needs.find(finding.rule);
  return node.knows(finding.setting) && (found == needs.end() || std::ranges::all_of(found->second, knows));
}

// The oldest and newest releases that the settings could be meant for.
std::pair<KafkaVersion, KafkaVersion> plausible_versions(const Node& node) {
  if (node.version) return {*node.version, *node.version};
  const KafkaVersion last_with_zookeeper{3, 9, listeners::newest_patch};
  if (node.has(roles_key) || (node.complete && !node.has("zookeeper.connect")))
    return {last_with_zookeeper, {}};
  const bool legacy =
      !node.has(advertised_key) && (node.has("advertised.host.name") || node.has("host.name") ||
                                    node.has("advertised.port") || node.has("port"));
  const auto version = legacy ? KafkaVersion{2, 8} : last_with_zookeeper;
  return {version, version};
}

void check_kafka_rules(Node& node, const Properties& properties, Findings& findings) {
  const auto [oldest, newest] = plausible_versions(node);
  node.listeners = listeners::node_listeners(properties, newest);
  const auto faults = listeners::check_listener_rules(properties, newest);
  const auto older =
      oldest == newest || faults.empty() ? faults : listeners::check_listener_rules(properties, oldest);
  for (const auto& fault : faults) {
    if (!is_certain(node, fault)) continue;
    const bool always = std::ranges::count(older, fault.rule, &listeners::RuleFinding::rule) > 0;
    node.refused = node.refused || always;
    findings.push_back(node.finding(always ? Severity::error : Severity::warning, fault.rule, fault.setting,
                                    fault.cause + (always ? "" : ", which only newer releases refuse"),
                                    fault.remedy, fault.corrected));
  }
  if (newest.major < 3) return;
  for (const char* key : {"advertised.host.name", "advertised.port", "host.name"}) {
    if (!node.has(key) || node.scripted) continue;
    findings.push_back(node.finding(Severity::warning, "removed-setting", key, "Kafka ignores it from 3.0 on",
                                    "remove it, and use listeners and advertised.listeners"));
  }
}

// Kafka's validation lets these through.
void check_addresses(const Node& node, Findings& findings) {
  for (const char* key : {listeners_key, advertised_key}) {
    for (const auto& listener : key == listeners_key ? node.listeners.bound : node.listeners.declared) {
      if (!is_known_port(listener.port) || (listener.port >= 0 && listener.port <= 65535)) continue;
      findings.push_back(node.finding(Severity::error, "port-range", key,
                                      fmt::format("{} is not a TCP port", listener.port), "use 1 to 65535"));
    }
  }
  if (!node.knows(advertised_key)) return;
  for (const auto& listener : node.listeners.advertised) {
    if (listener.host != "::" && listener.host != "0:0:0:0:0:0:0:0") continue;
    findings.push_back(node.finding(Severity::error, "advertised-any-address", advertised_key,
                                    fmt::format("{} advertises [::], which names no machine", listener.name),
                                    "advertise the name or address by which clients reach this node",
                                    node.advertising({listener.name, "HOST", listener.port})));
  }
}

}  // namespace

bool is_known_host(const std::string& host) { return !contains(host, host_stand_in); }
bool is_known_port(int port) { return port > port_stand_in || port < port_stand_in - 1000; }

void check_node(Node& node, Findings& findings) {
  check_spelling(node, findings);
  check_quotes(node, findings);
  check_placeholders(node, findings);
  check_kafka_rules(node, known_properties(node), findings);
  check_addresses(node, findings);
  node.refused = node.refused || !node.listeners.well_formed;
}

}  // namespace herald::lint

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/strings.h"
#include "listeners/kafka_rules.h"

namespace herald::listeners {
namespace {

bool only_host_characters(std::string_view text) {
  return std::ranges::all_of(text, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("-%._:").find(c) != std::string::npos;
  });
}

std::optional<ListenerAddress> parse_host_and_port(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos || text.substr(colon + 1).starts_with('+')) return std::nullopt;
  const auto port = whole_number(text.substr(colon + 1));
  auto host = text.substr(0, colon);
  if (host.starts_with('[')) host.remove_prefix(1);
  if (host.ends_with(']')) host.remove_suffix(1);
  if (!port || !only_host_characters(host)) return std::nullopt;
  return ListenerAddress{"", std::string(host), *port};
}

// Only while the map is unset and nothing suggests that the user wants security.
bool controllers_default_to_plaintext(const NodeListeners& node) {
  const auto secure = [](const std::string& name) {
    return name != "PLAINTEXT" && is_security_protocol(name);
  };
  return std::ranges::none_of(node.controller_names, secure) &&
         std::ranges::none_of(node.bound, secure, &ListenerAddress::name);
}

}  // namespace

std::optional<KafkaVersion> parse_kafka_version(std::string_view text) {
  const auto parts = split_at(text.substr(0, text.find_first_not_of("0123456789.")), '.');
  const auto major = whole_number(parts[0]);
  const auto minor = parts.size() > 1 ? whole_number(parts[1]) : std::nullopt;
  if (!major || !minor) return std::nullopt;
  return KafkaVersion{*major, *minor, whole_number(parts.size() > 2 ? parts[2] : "").value_or(newest_patch)};
}

std::optional<ListenerAddress> parse_listener(std::string_view entry) {
  const auto separator = entry.rfind("://");
  if (separator == std::string_view::npos || entry.find_first_of("\r\n") != std::string_view::npos)
    return std::nullopt;
  auto listener = parse_host_and_port(entry.substr(separator + 3));
  if (!listener || trimmed(entry.substr(0, separator)).empty()) return std::nullopt;
  listener->name = upper_case(entry.substr(0, separator));
  return listener;
}

std::optional<std::vector<ListenerAddress>> parse_listener_list(std::string_view text) {
  std::vector<ListenerAddress> listeners;
  for (const auto& entry : list_entries(text)) {
    auto listener = parse_listener(entry);
    if (!listener) return std::nullopt;
    listeners.push_back(std::move(*listener));
  }
  return listeners;
}

std::string mended_listener(std::string entry) {
  entry.erase(std::min(entry.find('#'), entry.size()));
  std::erase_if(entry, [](char c) { return c == '"' || c == '\'' || c == ' '; });
  while (entry.ends_with('/') || entry.ends_with(';')) entry.pop_back();
  std::string name = "PLAINTEXT";
  const auto slash = entry.find('/');
  const auto end = slash != std::string::npos            ? slash
                   : std::ranges::count(entry, ':') == 2 ? entry.find(':')
                                                         : slash;
  if (end != std::string::npos) {
    const auto written = entry.substr(0, std::min(end, entry.find(':')));
    if (!written.empty()) name = written;
    entry.erase(0, end + (entry.substr(end).starts_with("//") ? 2 : 1));
  }
  for (const auto& address : {whole_number(entry) ? ':' + entry : entry, entry + "9092", entry + ":9092"}) {
    if (parse_listener(name + "://" + address)) return name + "://" + address;
  }
  return name + "://HOST:PORT";
}

std::string format_listener(const ListenerAddress& listener) {
  const bool ipv6 = listener.host.find(':') != std::string::npos;
  return fmt::format("{}://{}:{}", listener.name, ipv6 ? '[' + listener.host + ']' : listener.host,
                     listener.port);
}

std::string format_listener_list(const std::vector<ListenerAddress>& listeners) {
  std::vector<std::string> entries;
  entries.reserve(listeners.size());
  for (const auto& listener : listeners) entries.push_back(format_listener(listener));
  return joined(entries, ",");
}

std::optional<ListenerAddress> parse_quorum_address(std::string_view text) {
  const auto scheme = text.find("://");
  if (scheme != std::string_view::npos) {
    if (!only_host_characters(text.substr(0, scheme)) || text.find(':') < scheme) return std::nullopt;
    text.remove_prefix(scheme + 3);
  }
  auto address = parse_host_and_port(text);
  if (!address || text[text.rfind(':') + 1] == '-' || address->port > 65535) return std::nullopt;
  return address;
}

std::optional<std::pair<int, ListenerAddress>> parse_voter(std::string_view entry) {
  const auto at = entry.find('@');
  if (at == std::string_view::npos) return std::nullopt;
  const auto id = whole_number(entry.substr(0, at));
  const auto address = parse_quorum_address(entry.substr(at + 1));
  if (!id || !address) return std::nullopt;
  return std::pair(*id, *address);
}

std::vector<std::string> list_entries(std::string_view text) {
  if (trimmed(text).empty()) return {};
  auto entries = split_at(text, ',');
  for (auto& entry : entries) entry = std::string(trimmed(entry));
  return entries;
}

bool is_security_protocol(std::string_view name) {
  return name == "PLAINTEXT" || name == "SSL" || name == "SASL_PLAINTEXT" || name == "SASL_SSL";
}

std::optional<std::string> setting_value(const Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  if (found == properties.end()) return std::nullopt;
  return std::string(trimmed(found->second));
}

bool NodeListeners::is_controller_listener(const std::string& name) const {
  return controller_names.contains(name);
}

NodeListeners node_listeners(const Properties& properties, KafkaVersion version) {
  const auto value = [&](const char* key) { return setting_value(properties, key); };
  const auto entries = [&](const char* key) { return list_entries(value(key).value_or("")); };
  NodeListeners node;
  const auto parse = [&](const std::string& text) {
    std::vector<ListenerAddress> listeners;
    std::set<std::string> seen;
    for (const auto& entry : list_entries(text)) {
      if (entry.empty() || (version >= strict_lists_version && !seen.insert(entry).second)) continue;
      const auto listener = parse_listener(entry);
      if (listener) listeners.push_back(*listener);
      node.well_formed = node.well_formed && listener.has_value();
    }
    return listeners;
  };

  const auto roles = entries("process.roles");
  node.zookeeper = version < KafkaVersion{2, 8} || (roles.empty() && version.major < 4);
  node.controller = !node.zookeeper && std::ranges::count(roles, "controller") > 0;
  node.broker = !node.controller || std::ranges::count(roles, "broker") > 0;
  node.id = whole_number(value("node.id").value_or(value("broker.id").value_or("")));
  for (const auto& name : entries("controller.listener.names")) {
    if (!name.empty()) node.controller_names.insert(name);
  }
  node.inter_broker =
      upper_case(value("inter.broker.listener.name")
                     .value_or(value("security.inter.broker.protocol").value_or("PLAINTEXT")));
  for (const auto& entry : entries("controller.quorum.voters")) {
    if (const auto voter = parse_voter(entry)) node.voters[voter->first] = voter->second;
  }

  // Before 3.0, a host and a port could stand in for each list.
  const bool legacy = version.major < 3;
  const std::string host = legacy ? value("host.name").value_or("") : "";
  const std::string port = legacy ? value("port").value_or("9092") : "9092";
  node.bound = parse(value("listeners").value_or(fmt::format("PLAINTEXT://{}:{}", host, port)));
  auto advertised = value("advertised.listeners");
  if (!advertised && legacy && (value("advertised.host.name") || value("advertised.port"))) {
    advertised = fmt::format("PLAINTEXT://{}:{}", value("advertised.host.name").value_or(host),
                             value("advertised.port").value_or(port));
  }
  if (advertised) node.declared = parse(*advertised);
  for (const auto& listener : advertised ? node.declared : node.bound) {
    if (!node.is_controller_listener(listener.name)) node.advertised.push_back(listener);
  }

  for (const auto& entry : entries("listener.security.protocol.map")) {
    const auto colon = entry.rfind(':');
    if (colon == std::string::npos) continue;
    node.protocols[upper_case(trimmed(entry.substr(0, colon)))] =
        upper_case(trimmed(entry.substr(colon + 1)));
  }
  if (!value("listener.security.protocol.map")) {
    for (const char* name : {"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}) node.protocols[name] = name;
    if (!node.zookeeper && controllers_default_to_plaintext(node)) {
      for (const auto& name : node.controller_names) node.protocols.emplace(upper_case(name), "PLAINTEXT");
    }
  }
  return node;
}

}  // namespace herald::listeners

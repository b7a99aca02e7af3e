#include "tools/lint/node.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"

namespace herald::lint {
namespace {

template <typename Value, typename Member>
const ListenerAddress* find_listener(const std::vector<ListenerAddress>& list, const Value& value,
                                     Member member) {
  const auto found = std::ranges::find(list, value, member);
  return found == list.end() ? nullptr : &*found;
}

}  // namespace

const std::set<std::string>& listener_keys() {
  static const std::set<std::string> keys{listeners_key,
                                          advertised_key,
                                          roles_key,
                                          "advertised.host.name",
                                          "advertised.port",
                                          "broker.id",
                                          "controller.listener.names",
                                          "controller.quorum.bootstrap.servers",
                                          "controller.quorum.voters",
                                          "host.name",
                                          "inter.broker.listener.name",
                                          "listener.security.protocol.map",
                                          "node.id",
                                          "port",
                                          "sasl.enabled.mechanisms",
                                          "sasl.mechanism.inter.broker.protocol",
                                          "security.inter.broker.protocol",
                                          "zookeeper.connect"};
  return keys;
}

bool is_loopback(const std::string& host) {
  const bool numeric = host.find_first_not_of("0123456789.") == std::string::npos;
  return lower_case(host) == "localhost" || host == "::1" || (numeric && host.starts_with("127."));
}

std::string Node::value(const std::string& key) const {
  return has(key) ? std::string(trimmed(settings.at(key).value)) : "";
}

bool Node::knows(const std::string& key) const { return !opaque.contains(key) && (complete || has(key)); }

const ListenerAddress* Node::bound(const std::string& listener) const {
  return find_listener(listeners.bound, listener, &ListenerAddress::name);
}

const ListenerAddress* Node::bound_on(int port) const {
  return find_listener(listeners.bound, port, &ListenerAddress::port);
}

const ListenerAddress* Node::advertised(const std::string& listener) const {
  return find_listener(listeners.advertised, listener, &ListenerAddress::name);
}

std::string Node::advertising(const ListenerAddress& changed) const {
  auto list = listeners.declared.empty() ? listeners.advertised : listeners.declared;
  for (auto& listener : list) {
    if (listener.name == changed.name) listener = changed;
  }
  return listeners::format_listener_list(list);
}

std::string Node::as_written(std::string text) const {
  for (const auto& [stand_in, written] : stand_ins) {
    for (auto at = text.find(stand_in); at != std::string::npos;
         at = text.find(stand_in, at + written.size())) {
      text.replace(at, stand_in.size(), written);
    }
  }
  return without_marks(std::move(text));
}

Finding Node::finding(Severity severity, std::string rule, const std::string& key, std::string cause,
                      std::string remedy, const std::optional<std::string>& corrected) const {
  // A missing key is reported beside the settings that need it.
  Place where = place;
  for (const std::string& near :
       {std::string("advertised.host.name"), std::string(advertised_key), std::string(listeners_key), key}) {
    if (has(near)) where = settings.at(near).place;
  }
  const std::string written = has(key)         ? settings.at(key).name
                              : prefix.empty() ? key
                                               : listeners::variable_of_setting(key, prefix);
  std::string text = corrected ? written + '=' + *corrected : "";
  if (!corrected && has(key) && remedy.starts_with("remove"))
    text = fmt::format("# {}={}", written, value(key));
  return {where,
          severity,
          std::move(rule),
          written,
          as_written(std::move(cause)),
          as_written(std::move(remedy)),
          as_written(text)};
}

std::optional<Node> properties_node(std::string_view text, const Place& start) {
  Node node{.name = start.file, .place = start};
  for (auto& entry : listeners::parse_property_entries(text, start.file, start.line)) {
    node.settings[entry.key] = {entry.key, std::move(entry.value), {start.file, entry.line}};
  }
  const bool whole = node.has(roles_key) || node.has("zookeeper.connect") || node.has("log.dirs") ||
                     node.has("controller.quorum.voters") || node.has("controller.quorum.bootstrap.servers");
  // Clients, Connect and the schema registry share some keys with brokers.
  const bool other_program =
      node.has("bootstrap.servers") || node.has("group.id") || node.value(listeners_key).starts_with("http");
  if (other_program && !node.has(roles_key) && !node.has("broker.id")) return std::nullopt;
  const bool any = std::ranges::any_of(node.settings, [](const auto& entry) {
    return contains(entry.first, "listener") || intended_key(entry.first).has_value();
  });
  if (!whole && !any) return std::nullopt;
  node.complete = whole;
  return node;
}

}  // namespace herald::lint

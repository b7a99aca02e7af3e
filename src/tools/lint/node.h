#pragma once

#include <set>

#include "listeners/kafka_rules.h"
#include "tools/lint/variables.h"

namespace herald::lint {

using listeners::KafkaVersion;
using listeners::ListenerAddress;

// One Kafka process, with the settings that it would be started on.
struct Node {
  std::string name;
  Place place;
  std::string prefix;  // of the variables that hold its settings; empty for a properties file
  // How its kind of file spells a variable that does get expanded.
  std::pair<std::string, std::string> variable_brackets{"${env:", "}"};
  std::optional<KafkaVersion> version;
  Settings settings;  // by Kafka's key
  // False if settings may also come from somewhere that lint cannot see.
  bool complete = true;
  // A script of the user's own runs first, and may fill placeholders in.
  bool scripted = false;
  // Keys whose value is decided at run time.
  std::set<std::string> opaque;

  // Filled in by check_node().
  listeners::NodeListeners listeners;
  // Unknown hosts and ports are given stand-ins that Kafka's rules accept. These map them back.
  std::map<std::string, std::string> stand_ins;
  // It has a fault that makes further checks pointless.
  bool refused = false;

  bool has(const std::string& key) const { return settings.contains(key); }
  std::string value(const std::string& key) const;
  // Whether the value, or its absence, is certain.
  bool knows(const std::string& key) const;
  const ListenerAddress* bound(const std::string& listener) const;
  const ListenerAddress* bound_on(int port) const;
  const ListenerAddress* advertised(const std::string& listener) const;

  // A finding about a key, in this node's own spelling and at its line.
  Finding finding(Severity severity, std::string rule, const std::string& key, std::string cause,
                  std::string remedy, const std::optional<std::string>& corrected = std::nullopt) const;
  // The advertised list with one listener replaced.
  std::string advertising(const ListenerAddress& changed) const;
  std::string as_written(std::string text) const;
};

inline constexpr const char* listeners_key = "listeners";
inline constexpr const char* advertised_key = "advertised.listeners";
inline constexpr const char* roles_key = "process.roles";
// More are refused, which keeps the checks of listeners against each other cheap.
inline constexpr std::size_t max_listeners = 100;

// The settings that decide listeners, roles and the quorum.
const std::set<std::string>& listener_keys();

bool is_loopback(const std::string& host);
bool is_known_host(const std::string& host);
bool is_known_port(int port);

// All that can be said about a node alone.
void check_node(Node& node, Findings& findings);
void check_spelling(Node& node, Findings& findings);
// The key that `written` was probably meant to be, if it is not one itself.
std::optional<std::string> intended_key(const std::string& written);

// Nothing if the text does not configure a Kafka server. `start` is where its first line is.
std::optional<Node> properties_node(std::string_view text, const Place& start);

}  // namespace herald::lint

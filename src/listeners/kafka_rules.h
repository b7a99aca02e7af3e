#pragma once

#include <compare>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "listeners/properties.h"

// What Kafka itself refuses in a node's listener settings.
namespace herald::listeners {

struct KafkaVersion {
  int major = 4;
  int minor = 3;
  int patch = 0;
  auto operator<=>(const KafkaVersion&) const = default;
};

// From here on, lists may not have empty entries, and repeated entries are dropped.
inline constexpr KafkaVersion strict_lists_version{4, 2};

// The patch level of a version that names none.
inline constexpr int newest_patch = 99;

// From text that begins like "4.3" or "3.9.1-rc0".
std::optional<KafkaVersion> parse_kafka_version(std::string_view text);

// One entry of `listeners` or `advertised.listeners`.
struct ListenerAddress {
  std::string name;  // upper case
  std::string host;  // may be empty; IPv6 has no brackets
  int port = 0;
  bool operator==(const ListenerAddress&) const = default;
};

std::optional<ListenerAddress> parse_listener(std::string_view entry);
// Nothing if any entry is malformed.
std::optional<std::vector<ListenerAddress>> parse_listener_list(std::string_view text);
// The nearest well-formed entry: without quotes or spaces, with a name and a port.
std::string mended_listener(std::string entry);
std::string format_listener(const ListenerAddress& listener);
std::string format_listener_list(const std::vector<ListenerAddress>& listeners);

// "host:port", and "id@host:port". The name is left empty.
std::optional<ListenerAddress> parse_quorum_address(std::string_view text);
std::optional<std::pair<int, ListenerAddress>> parse_voter(std::string_view entry);

// The trimmed entries of a comma-separated setting, empty ones included.
std::vector<std::string> list_entries(std::string_view text);
// Trimmed, as Kafka does.
std::optional<std::string> setting_value(const Properties& properties, const std::string& key);
bool is_security_protocol(std::string_view name);

// A node's listeners as Kafka understands them, defaults applied. Malformed entries are left out.
struct NodeListeners {
  bool broker = true;
  bool controller = false;
  bool zookeeper = false;
  bool well_formed = true;
  std::optional<int> id;
  std::vector<ListenerAddress> bound;
  std::vector<ListenerAddress> declared;  // `advertised.listeners` itself
  // What brokers hand to clients: `advertised.listeners`, else `listeners`, without the controller's.
  std::vector<ListenerAddress> advertised;
  std::set<std::string> controller_names;  // as written
  std::string inter_broker;
  std::map<std::string, std::string> protocols;  // by listener name
  std::map<int, ListenerAddress> voters;         // by node id

  bool is_controller_listener(const std::string& name) const;
};

NodeListeners node_listeners(const Properties& properties, KafkaVersion version = {});

struct RuleFinding {
  std::string rule;
  std::string setting;  // the key to change; it may be unset
  std::string cause;
  std::string remedy;
  std::optional<std::string> corrected;  // a value for `setting` that mends this fault
};

// Empty exactly when Kafka's own validation accepts the listener, role and quorum settings of this whole
// configuration.
std::vector<RuleFinding> check_listener_rules(const Properties& properties, KafkaVersion version = {});

}  // namespace herald::listeners

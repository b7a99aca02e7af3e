#include "listeners/kafka_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/address.h"
#include "base/strings.h"

namespace herald::listeners {
namespace {

using AddressList = std::vector<ListenerAddress>;

constexpr const char* bound_key = "listeners";
constexpr const char* advertised_key = "advertised.listeners";
constexpr const char* protocols_key = "listener.security.protocol.map";
constexpr const char* controllers_key = "controller.listener.names";
constexpr const char* inter_broker_key = "inter.broker.listener.name";
constexpr const char* inter_protocol_key = "security.inter.broker.protocol";
constexpr const char* voters_key = "controller.quorum.voters";
constexpr const char* quorum_servers_key = "controller.quorum.bootstrap.servers";

bool is_ipv4(const ListenerAddress& listener) { return address_bytes(listener.host).size() == 4; }
bool is_ipv6(const ListenerAddress& listener) {
  return address_bytes(listener.host.substr(0, listener.host.find('%'))).size() == 16;
}

std::set<std::string> listener_names(const AddressList& listeners) {
  std::set<std::string> names;
  for (const auto& listener : listeners) names.insert(listener.name);
  return names;
}

std::string comma_list(const std::set<std::string>& names) {
  return joined({names.begin(), names.end()}, ",");
}

int unused_port(const AddressList& listeners) {
  std::set<int> used;
  for (const auto& listener : listeners) used.insert(listener.port);
  int port = 9092;
  while (used.contains(port)) ++port;
  return port;
}

class RuleCheck {
 public:
  RuleCheck(const Properties& properties, KafkaVersion version)
      : properties_(properties),
        version_(version),
        node_(node_listeners(properties, version)),
        bound_names_(listener_names(node_.bound)) {}

  std::vector<RuleFinding> run() {
    check_syntax();
    // Every later rule would only echo a list that could not be read.
    const bool readable = findings_.empty();
    check_identity();
    if (readable) {
      check_repeats();
      check_protocols();
      if (!node_.zookeeper) check_controller_listeners();
      check_inter_broker();
      check_advertised();
      if (version_ == KafkaVersion{3, 9, 0} && node_.controller) check_implied_controller_address();
    }
    if (version_ >= KafkaVersion{2, 8}) check_quorum();
    return std::move(findings_);
  }

 private:
  std::optional<std::string> value(const std::string& key) const { return setting_value(properties_, key); }
  std::vector<std::string> entries(const std::string& key) const {
    return list_entries(value(key).value_or(""));
  }
  void add(const char* rule, std::string setting, std::string cause, std::string remedy,
           std::optional<std::string> corrected = std::nullopt) {
    findings_.push_back(
        {rule, std::move(setting), std::move(cause), std::move(remedy), std::move(corrected)});
  }

  void check_syntax() {
    for (const char* key : {bound_key, advertised_key, controllers_key}) {
      auto list = entries(key);
      const bool gaps = std::erase(list, "") > 0;
      if (value(key) && list.empty() && key != controllers_key &&
          (version_ >= strict_lists_version || node_.broker)) {
        add("empty-entry", key, "the list is empty", "list at least one listener, or remove the setting");
      } else if (gaps && version_ >= strict_lists_version) {
        add("empty-entry", key, "the list has an empty entry", "remove the extra comma", joined(list, ","));
      }
      if (key == controllers_key) continue;
      std::vector<std::string> malformed;
      for (auto& entry : list) {
        if (!parse_listener(entry)) malformed.push_back(std::exchange(entry, mended_listener(entry)));
      }
      if (malformed.empty()) continue;
      add("listener-syntax", key,
          fmt::format("Kafka cannot read '{}' as a listener", joined(malformed, "', '")),
          "write each as NAME://host:port, separated by commas", joined(list, ","));
    }
    auto mechanisms = entries("sasl.enabled.mechanisms");
    if (version_ >= strict_lists_version && std::erase(mechanisms, "") > 0) {
      add("empty-entry", "sasl.enabled.mechanisms", "the list has an empty entry", "remove the extra comma",
          joined(mechanisms, ","));
    }
    auto pairs = entries(protocols_key);
    while (!pairs.empty() && pairs.back().empty()) pairs.pop_back();
    std::vector<std::string> malformed;
    for (auto& pair : pairs) {
      const auto colon = pair.rfind(':');
      const std::string name(trimmed(pair.substr(0, colon)));
      if (colon == std::string::npos || name.empty() ||
          !is_security_protocol(node_.protocols.at(upper_case(name)))) {
        const auto bare = name.substr(0, name.find_first_of(":="));
        malformed.push_back(
            std::exchange(pair, bare.empty() ? "" : bare + ':' + likely_protocol(upper_case(pair))));
      }
    }
    if (malformed.empty()) return;
    std::erase(pairs, "");
    add("unknown-protocol", protocols_key,
        fmt::format("'{}' is not NAME:PROTOCOL", joined(malformed, "', '")),
        "the protocols are PLAINTEXT, SSL, SASL_PLAINTEXT and SASL_SSL", joined(pairs, ","));
  }

  static std::string likely_protocol(const std::string& hint) {
    const auto has = [&hint](const char* word) { return hint.find(word) != std::string::npos; };
    return std::string(has("SASL") ? "SASL_" : "") + (has("SSL") || has("TLS") ? "SSL" : "PLAINTEXT");
  }

  void check_identity() {
    const auto roles = entries("process.roles");
    if (node_.zookeeper) {
      if (value("broker.id") && !whole_number(*value("broker.id"))) {
        add("node-id", "broker.id", "it is not a number", "give each broker its own", "1");
      }
      if (!value("zookeeper.connect")) {
        add("process-roles", "zookeeper.connect", "neither zookeeper.connect nor process.roles is set",
            "set zookeeper.connect, or from Kafka 3.3 the KRaft settings");
      }
      if (version_ >= KafkaVersion{3, 1} && !node_.controller_names.empty() &&
          lower_case(value("zookeeper.metadata.migration.enable").value_or("")) != "true") {
        add("controller-names", controllers_key, "it is set on a ZooKeeper broker",
            "remove it, or set process.roles");
      }
      return;
    }
    const std::set<std::string> distinct(roles.begin(), roles.end());
    if (roles.empty()) {
      add("process-roles", "process.roles", "it is not set, and Kafka 4 cannot use ZooKeeper",
          "set it with node.id and the controller settings, or use Kafka 3.9", "broker,controller");
    } else if (distinct.size() != distinct.count("broker") + distinct.count("controller") ||
               (distinct.size() != roles.size() && version_ < strict_lists_version)) {
      add("process-roles", "process.roles",
          fmt::format("'{}' is not a list of roles", *value("process.roles")),
          "use broker, controller or both", "broker,controller");
    }
    if (roles.empty()) return;
    if (node_.id.value_or(-1) < 0) {
      add("node-id", "node.id", "the node has no id that is a number from 0 up", "give each node its own",
          "1");
    } else if (value("broker.id") && whole_number(*value("broker.id")) != node_.id) {
      add("node-id", "broker.id", "it differs from node.id", "remove it, or make them equal",
          std::to_string(*node_.id));
    }
  }

  void check_repeats() {
    for (const char* key : {bound_key, advertised_key}) {
      auto list = key == bound_key ? node_.bound : node_.declared;
      std::map<std::string, int> uses;
      std::set<std::string> repeated;
      for (auto& listener : list) {
        const int use = ++uses[listener.name];
        if (use == 1) continue;
        repeated.insert(listener.name);
        listener.name += fmt::format("_{}", use);
      }
      if (!repeated.empty()) {
        add("duplicate-name", key, fmt::format("{} names more than one listener", comma_list(repeated)),
            "give each its own name, in both lists and in the protocol map", format_listener_list(list));
      }
      if (key == bound_key || version_ < KafkaVersion{2, 7}) check_ports(key, list);
    }
  }

  void check_ports(const char* key, AddressList list) {
    std::map<int, AddressList> by_port;
    for (const auto& listener : list) by_port[listener.port].push_back(listener);
    for (const auto& [port, sharing] : by_port) {
      const bool dual_stack = sharing.size() == 2 && std::ranges::any_of(sharing, is_ipv4) &&
                              std::ranges::any_of(sharing, is_ipv6);
      if (port == 0 || sharing.size() == 1 || (dual_stack && version_ >= KafkaVersion{3, 6})) continue;
      std::ranges::find(list, sharing[1])->port = unused_port(list);
      add("duplicate-port", key,
          fmt::format("{} and {} both use port {}{}", sharing[0].name, sharing[1].name, port,
                      value(key) ? "" : " by default"),
          "give each listener its own port", format_listener_list(list));
      return;
    }
  }

  void check_protocols() {
    auto used = bound_names_;
    used.merge(listener_names(node_.declared));
    if (value(inter_broker_key)) used.insert(node_.inter_broker);
    if (!node_.zookeeper && !node_.controller) {
      for (const auto& name : node_.controller_names) used.insert(upper_case(name));
    }
    std::set<std::string> missing;
    auto pairs = entries(protocols_key);
    std::erase(pairs, "");
    for (const auto& name : used) {
      if (!node_.protocols.contains(name)) missing.insert(name);
      if (missing.contains(name) || !value(protocols_key))
        pairs.push_back(name + ':' + likely_protocol(name));
    }
    if (missing.empty()) return;
    add("unmapped-listener", protocols_key,
        fmt::format("no security protocol is given for {}", comma_list(missing)),
        "map every listener name to a protocol", joined(pairs, ","));
  }

  void check_controller_listeners() {
    const auto& names = node_.controller_names;
    if (names.empty()) {
      if (!value("process.roles")) return;
      add("controller-names", controllers_key, "it is not set", "name the controllers' listener",
          "CONTROLLER");
      return;
    }
    const auto is_controllers = [this](const auto& listener) {
      return node_.is_controller_listener(listener.name);
    };
    auto list = node_.bound;
    if (!node_.controller) {
      if (std::erase_if(list, is_controllers) == 0) return;
      add("controller-listener", bound_key, "a node that is only a broker binds the controllers' listener",
          "remove it, or add the controller role", format_listener_list(list));
      return;
    }
    const auto unbound =
        std::ranges::find_if(names, [this](const auto& name) { return !bound_names_.contains(name); });
    if (unbound != names.end() && bound_names_.contains(upper_case(*unbound))) {
      add("controller-names", controllers_key, fmt::format("'{}' is not in upper case", *unbound),
          "Kafka compares it with upper-case listener names", upper_case(*value(controllers_key)));
    } else if (unbound != names.end()) {
      list.push_back({upper_case(*unbound), "", unused_port(list)});
      add("controller-listener", bound_key,
          fmt::format("the controller does not bind its listener {}", *unbound), "add it",
          format_listener_list(list));
    } else if (!node_.broker && std::erase_if(list, std::not_fn(is_controllers)) > 0) {
      add("controller-listener", bound_key, "a node that is only a controller binds other listeners",
          "remove them, or add the broker role", format_listener_list(list));
    }
  }

  void check_inter_broker() {
    const auto name = value(inter_broker_key);
    const auto protocol = value(inter_protocol_key);
    if (name && protocol) {
      add("inter-broker-conflict", inter_protocol_key, fmt::format("{} is set too", inter_broker_key),
          "remove one");
      return;
    }
    if (protocol && !is_security_protocol(version_ >= KafkaVersion{3, 3} ? *protocol : node_.inter_broker)) {
      add("unknown-protocol", inter_protocol_key, fmt::format("'{}' is not a security protocol", *protocol),
          fmt::format("for a listener's name use {}", inter_broker_key), likely_protocol(node_.inter_broker));
      return;
    }
    const bool controllers = node_.is_controller_listener(node_.inter_broker);
    if (!node_.broker && name && controllers && version_ >= KafkaVersion{4, 0}) {
      add("inter-broker-listener", inter_broker_key, "it names the controllers' listener", "remove it");
    }
    if (node_.broker && !node_.advertised.empty() &&
        !listener_names(node_.advertised).contains(node_.inter_broker)) {
      add("inter-broker-listener", protocol ? inter_protocol_key : inter_broker_key,
          fmt::format("brokers talk to each other on {}{}, which is {}", node_.inter_broker,
                      name || protocol ? "" : " by default",
                      controllers ? "the controllers'" : "not advertised"),
          fmt::format("choose one of {} with {}", comma_list(listener_names(node_.advertised)),
                      inter_broker_key),
          protocol ? std::nullopt : std::optional(node_.advertised.front().name));
    }
    const auto mapped = node_.protocols.find(node_.inter_broker);
    if (!(name && mapped != node_.protocols.end() ? mapped->second : protocol.value_or(""))
             .starts_with("SASL"))
      return;
    std::string key = fmt::format("listener.name.{}.sasl.enabled.mechanisms", lower_case(node_.inter_broker));
    if (!value(key)) key = "sasl.enabled.mechanisms";
    const auto enabled = list_entries(value(key).value_or("GSSAPI"));
    const auto mechanism = value("sasl.mechanism.inter.broker.protocol").value_or("GSSAPI");
    if (std::ranges::count(enabled, mechanism) > 0) return;
    add("inter-broker-mechanism", "sasl.mechanism.inter.broker.protocol",
        fmt::format("brokers log in with {}, which {} does not enable", mechanism, key),
        "use an enabled mechanism", enabled.empty() ? std::nullopt : std::optional(enabled.front()));
  }

  void check_advertised() {
    const bool declared = value(advertised_key).has_value();
    auto list = declared ? node_.declared : node_.advertised;
    if (version_ < KafkaVersion{3, 9} && version_ >= KafkaVersion{3, 1} && !node_.zookeeper &&
        (node_.broker ? list.size() != node_.advertised.size() : declared)) {
      add("advertised-controller", advertised_key,
          "before Kafka 3.9 a controller's listener cannot be advertised",
          node_.broker ? "remove it" : "remove the setting",
          node_.broker ? std::optional(format_listener_list(node_.advertised)) : std::nullopt);
    }
    std::set<std::string> wildcards;
    for (auto& listener : list) {
      if (listener.host != "0.0.0.0") continue;
      wildcards.insert(listener.name);
      listener.host = "HOST";
    }
    if (!wildcards.empty()) {
      add("advertised-wildcard", advertised_key,
          fmt::format("{} advertises 0.0.0.0{}, which no client can dial", comma_list(wildcards),
                      declared ? "" : " (taken from listeners)"),
          "advertise the name or address by which clients reach this node", format_listener_list(list));
    }
    if (!node_.broker) return;
    if (node_.advertised.empty()) {
      list = node_.bound;
      list.push_back({"PLAINTEXT", "", unused_port(list)});
      add("no-broker-listener", declared ? advertised_key : bound_key,
          "the broker advertises no listener for clients", "add one beside the controllers'",
          declared ? std::nullopt : std::optional(format_listener_list(list)));
    }
    std::set<std::string> unbound;
    list = node_.bound;
    std::set<int> ports;
    for (const auto& listener : list) ports.insert(listener.port);
    int spare = 9092;
    for (const auto& listener : node_.advertised) {
      if (bound_names_.contains(listener.name) || !unbound.insert(listener.name).second) continue;
      int port = listener.port;
      while (!ports.insert(port).second) port = spare++;
      list.push_back({listener.name, "", port});
    }
    if (unbound.empty()) return;
    add("advertised-not-bound", bound_key,
        fmt::format("{} is advertised but not bound{}", comma_list(unbound),
                    value(bound_key) ? "" : ": listeners defaults to PLAINTEXT://:9092"),
        "bind every advertised name", format_listener_list(list));
  }

  // Later releases take the wildcard for an empty host here.
  void check_implied_controller_address() {
    const auto declared = listener_names(node_.declared);
    auto list = node_.bound;
    for (auto& listener : list) {
      if (listener.host != "0.0.0.0" || !node_.is_controller_listener(listener.name) ||
          declared.contains(listener.name))
        continue;
      listener.host.clear();
      add("advertised-wildcard", bound_key,
          fmt::format("Kafka 3.9.0 advertises the address that {} binds, and then refuses 0.0.0.0",
                      listener.name),
          "leave the host empty, or use a later release", format_listener_list(list));
      return;
    }
  }

  void check_quorum() {
    const bool dynamic = version_ >= KafkaVersion{3, 9};
    const auto voters = entries(voters_key);
    const auto servers = dynamic ? entries(quorum_servers_key) : std::vector<std::string>{};
    const auto bad_voter =
        std::ranges::find_if(voters, [](const auto& entry) { return !parse_voter(entry); });
    const auto bad_server =
        std::ranges::find_if(servers, [](const auto& one) { return !parse_quorum_address(one); });
    const std::string id = std::to_string(node_.id.value_or(1));
    if (bad_server != servers.end()) {
      add("quorum-syntax", quorum_servers_key, fmt::format("'{}' is not host:port", *bad_server),
          "mend the entry");
    }
    if (bad_voter != voters.end()) {
      add("quorum-syntax", voters_key, fmt::format("'{}' is not id@host:port", *bad_voter),
          "write each controller's node id and address",
          voters.size() == 1 && parse_voter(id + '@' + *bad_voter) ? std::optional(id + '@' + *bad_voter)
                                                                   : std::nullopt);
    } else if (voters.empty() && servers.empty() && !node_.zookeeper && value("process.roles")) {
      add("quorum-missing", voters_key, "the node is not told where the controllers are",
          dynamic ? fmt::format("set it or {}", quorum_servers_key) : "set it", id + "@HOST:9093");
    } else if (!node_.zookeeper && node_.id && !voters.empty() &&
               node_.voters.contains(*node_.id) != node_.controller) {
      add("quorum-membership", voters_key,
          fmt::format(fmt::runtime(node_.controller ? "node {} is a controller but not among the voters"
                                                    : "node {} is only a broker but is among the voters"),
                      id),
          "list exactly the nodes that have the controller role",
          node_.controller && voters.size() == 1 ? std::optional(id + voters[0].substr(voters[0].find('@')))
                                                 : std::nullopt);
    }
    const char* auto_join = "controller.quorum.auto.join.enable";
    const auto joins =
        version_ >= KafkaVersion{4, 2} ? lower_case(value(auto_join).value_or("false")) : "false";
    if (joins != "true" && joins != "false") {
      add("quorum-syntax", auto_join, "it is neither true nor false", "write one of them", "false");
    } else if (joins == "true" && !node_.controller) {
      add("quorum-membership", auto_join, "only a controller can join the quorum", "turn it off", "false");
    }
  }

  const Properties& properties_;
  KafkaVersion version_;
  NodeListeners node_;
  std::set<std::string> bound_names_;
  std::vector<RuleFinding> findings_;
};

}  // namespace

std::vector<RuleFinding> check_listener_rules(const Properties& properties, KafkaVersion version) {
  return RuleCheck(properties, version).run();
}

}  // namespace herald::listeners

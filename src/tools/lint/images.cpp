#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "tools/lint/site.h"

// Each image turns variables into settings in its own way.
namespace herald::lint {
namespace {

enum class Vendor { apache, confluent, bitnami, wurstmeister, other };

struct Image {
  Vendor vendor = Vendor::other;
  std::optional<KafkaVersion> version;
  bool latest = false;
};

KafkaVersion kafka_in_confluent(KafkaVersion platform) {
  if (platform.major >= 7) return {platform.major - 4, platform.minor, platform.patch};
  if (platform.major >= 5) return {2, platform.minor + (platform.major == 6 ? 6 : 0)};
  return platform.major == 4 ? KafkaVersion{1, platform.minor} : KafkaVersion{0, 11};
}

Image parse_image(const std::string& reference) {
  static const std::pair<const char*, Vendor> known[] = {
      {"/apache/kafka", Vendor::apache},
      {"/apache/kafka-native", Vendor::apache},
      {"/confluentinc/cp-kafka", Vendor::confluent},
      {"/confluentinc/cp-server", Vendor::confluent},
      {"/confluentinc/cp-enterprise-kafka", Vendor::confluent},
      {"/bitnami/kafka", Vendor::bitnami},
      {"/bitnamilegacy/kafka", Vendor::bitnami},
      {"/bitnamisecure/kafka", Vendor::bitnami},
      {"/wurstmeister/kafka", Vendor::wurstmeister}};
  const std::string name = '/' + reference.substr(0, reference.find('@'));
  const auto colon = name.find(':', name.rfind('/'));
  std::string tag = colon == std::string::npos ? "" : name.substr(colon + 1);
  Image image{.latest = !contains(reference, "@") && (tag.empty() || tag == "latest")};
  for (const auto& [repository, vendor] : known) {
    if (name.substr(0, colon).ends_with(repository)) image.vendor = vendor;
  }
  if (image.vendor == Vendor::other) return image;
  // Its tags begin with Scala's version, and the last of them was for Kafka 2.8.
  if (image.vendor == Vendor::wurstmeister && tag.starts_with("2.1") && tag.find('-') == 4) tag.erase(0, 5);
  image.version = listeners::parse_kafka_version(tag);
  if (image.vendor == Vendor::wurstmeister && !image.version) image.version = KafkaVersion{2, 8};
  if (image.vendor == Vendor::confluent && image.version) image.version = kafka_in_confluent(*image.version);
  return image;
}

bool is_stock_command(std::string_view command) {
  if (!trimmed(command).empty() && !contains_any(command, {"run", "start-kafka"})) return false;
  return std::ranges::all_of(split_at(command, ' '), [](const std::string& word) {
    static const std::set<std::string> stock{"",
                                             "sh",
                                             "bash",
                                             "/bin/sh",
                                             "/bin/bash",
                                             "-c",
                                             "exec",
                                             "/etc/kafka/docker/run",
                                             "/etc/confluent/docker/run",
                                             "start-kafka.sh",
                                             "/entrypoint.sh",
                                             "/run.sh",
                                             "/opt/bitnami/scripts/kafka/entrypoint.sh",
                                             "/opt/bitnami/scripts/kafka/run.sh"};
    return stock.contains(std::string(trimmed(word)));
  });
}

// These images are also how people run Kafka's tools.
bool runs_a_tool(std::string_view command) {
  return !contains_any(command,
                       {"docker/run", "docker/launch", "kafka-server-start", "start-kafka", "run.sh"}) &&
         contains_any(command,
                      {"kafka-topics", "kafka-console", "kafka-configs", "kafka-acls", "-perf-test",
                       "connect-", "zookeeper-s", "mirror-maker", "kafka-storage", "sleep", "tail "});
}

bool holds_configuration(std::string_view mount) {
  while (mount.ends_with('/')) mount.remove_suffix(1);
  return mount.ends_with("server.properties") || mount.ends_with("kafka.properties") ||
         mount.ends_with("/config") || mount.ends_with("/conf") || mount.ends_with("/kraft") ||
         mount == "/etc/kafka" || mount == "/mnt/shared" ||
         contains_any(mount, {"/etc/confluent/docker", "/etc/kafka/docker", "entrypoint", "start-kafka"});
}

// Read by the start scripts, and never written to server.properties.
bool is_script_variable(const std::string& key) {
  return key.ends_with("opts") || key.starts_with("log4j") || key.starts_with("jmx") || key == "version" ||
         key == "log" || key.starts_with("tools.log4j");
}

class StartScript {
 public:
  StartScript(const Container& container, const Image& image, Findings& findings)
      : container_(container), image_(image), findings_(findings) {}

  std::optional<Node> run(const Settings& links, std::optional<KafkaVersion> version) {
    const std::string& command = container_.command.value;
    const bool custom = !is_stock_command(command);
    const bool bitnami =
        image_.vendor == Vendor::bitnami || (image_.vendor == Vendor::other && uses_bitnami_names());
    node_ = {.name = container_.name,
             .place = container_.place,
             .prefix = bitnami ? "KAFKA_CFG_" : "KAFKA_",
             .version = version ? version : image_.version,
             .settings = container_.file};
    node_.scripted = custom || image_.vendor == Vendor::other;
    node_.complete =
        container_.complete && !node_.scripted &&
        (!container_.file.empty() || std::ranges::none_of(container_.mounts, holds_configuration));
    read_variables();
    const bool listens =
        node_.has(listeners_key) || node_.has(advertised_key) || node_.has("advertised.host.name");
    if (runs_a_tool(command) || (node_.scripted && !listens)) return std::nullopt;
    for (const auto& key : listener_keys()) {
      const bool exported = contains(command, listeners::variable_of_setting(key, node_.prefix) + '=');
      if (exported || contains(command, ' ' + key + '=')) node_.opaque.insert(key);
    }
    if (variable("BROKER_ID_COMMAND") || variable("KAFKA_BROKER_ID_COMMAND"))
      node_.opaque.insert("broker.id");
    if (variable("KAFKA_NODE_ID_COMMAND")) node_.opaque.insert("node.id");

    if (!custom) check_links(links);
    if (image_.vendor == Vendor::apache || image_.vendor == Vendor::confluent) run_apache_or_confluent();
    if (image_.vendor == Vendor::bitnami) run_bitnami();
    if (image_.vendor == Vendor::wurstmeister || image_.vendor == Vendor::other) run_wurstmeister();
    if (image_.latest && image_.vendor != Vendor::other && !node_.version) {
      if (node_.has("zookeeper.connect") && !node_.has(roles_key)) {
        findings_.push_back(node_.finding(Severity::warning, "image-version", "zookeeper.connect",
                                          "the image's latest tag is Kafka 4, which cannot use ZooKeeper",
                                          "pin a tag with Kafka 3.9 or older, or move to KRaft"));
      } else {
        node_.version = KafkaVersion{};
      }
    }
    return std::move(node_);
  }

 private:
  const Setting* variable(const std::string& name) const {
    const auto found = container_.environment.find(name);
    return found == container_.environment.end() || found->second.value.empty() ? nullptr : &found->second;
  }
  bool uses_bitnami_names() const {
    return variable("KAFKA_CFG_LISTENERS") != nullptr ||
           variable("KAFKA_CFG_ADVERTISED_LISTENERS") != nullptr;
  }
  void assume(const std::string& key, const std::string& value) {
    const Place place = node_.has(advertised_key) ? node_.settings[advertised_key].place : node_.place;
    node_.settings.emplace(key, Setting{listeners::variable_of_setting(key, node_.prefix), value, place});
  }
  void refuse(const std::string& key, std::string cause, std::string remedy,
              const std::optional<std::string>& corrected = std::nullopt) {
    if (node_.scripted) return;
    findings_.push_back(
        node_.finding(Severity::error, "image-refuses", key, std::move(cause), std::move(remedy), corrected));
    node_.refused = true;
  }

  void read_variables() {
    for (const auto& [name, setting] : container_.environment) {
      auto key = listeners::setting_of_variable(name, node_.prefix);
      // Bitnami still honours its older names.
      const bool alias = !key && name.starts_with("KAFKA_");
      if (alias) key = listeners::setting_of_variable(name);
      if (!key || setting.value.empty() || is_script_variable(*key)) continue;
      if (!alias) {
        node_.settings[*key] = setting;
      } else if (*key != "port" && (listener_keys().contains(*key) || intended_key(*key))) {
        node_.settings.emplace(*key, setting);
      }
    }
  }

  void check_links(const Settings& links) {
    for (const auto& [name, link] : links) {
      if (container_.environment.contains(name)) continue;
      const bool scripts_read_it = image_.vendor == Vendor::confluent || image_.vendor == Vendor::apache;
      const bool breaks = name == "JMX_PORT" ||
                          (name == "KAFKA_JMX_PORT" ? scripts_read_it
                           : image_.vendor == Vendor::apache
                               ? node_.settings.empty()
                               : image_.vendor == Vendor::confluent || image_.vendor == Vendor::wurstmeister);
      if (!breaks || image_.vendor == Vendor::other) continue;
      findings_.push_back(
          {link.place, container_.complete ? Severity::error : Severity::warning, "service-link",
           "metadata.name",
           fmt::format("Service {} puts {}=tcp://... into {}, and the image takes it for a setting",
                       link.value, name, container_.name),
           "turn service links off in the pod's spec, or rename the Service", "enableServiceLinks: false"});
    }
  }

  void run_apache_or_confluent() {
    if (image_.vendor == Vendor::apache && node_.settings.empty() && node_.complete) {
      // The bundled configuration, which any variable discards.
      assume(roles_key, "broker,controller");
      assume("node.id", "1");
      assume("controller.quorum.voters", "1@localhost:9093");
      assume("controller.listener.names", "CONTROLLER");
      assume(listeners_key, "PLAINTEXT://:9092,CONTROLLER://:9093");
      assume(advertised_key, "PLAINTEXT://localhost:9092");
      return;
    }
    for (const auto& key : listener_keys()) {
      std::string value = node_.value(key);
      if (!contains(value, "\n") || contains(value, "\\\n")) continue;
      std::erase_if(value, [](char c) { return c == '\n' || c == ' '; });
      refuse(key, "the image copies the value into a properties file, where it ends at the first line break",
             "write it on one line", value);
    }
    const bool controller_only = node_.value(roles_key) == "controller";
    const Setting* advertised = variable("KAFKA_ADVERTISED_LISTENERS");
    if (advertised != nullptr && controller_only && !has_unknown(advertised->value)) {
      refuse(advertised_key, "the image exits if a node that is only a controller has it", "remove it");
    }
    if (advertised != nullptr && contains(advertised->value, "SSL://") && container_.complete &&
        variable("KAFKA_SSL_KEYSTORE_FILENAME") == nullptr) {
      refuse("ssl.keystore.filename", "the image exits without it when a listener's name ends in SSL",
             "set it and the two credentials variables, or rename the listener");
    }
    if (image_.vendor == Vendor::confluent) {
      if (advertised == nullptr && !controller_only && node_.complete &&
          !has_unknown(node_.value(roles_key))) {
        refuse(advertised_key, "the image exits without it", "set it", "PLAINTEXT://HOST:9092");
      }
      for (const char* key : {"advertised.port", "advertised.host", "host", "port"}) {
        if (node_.has(key))
          refuse(key, "the image exits if it is set", "remove it, and use the listener lists");
      }
    }
    if (advertised == nullptr || controller_only || node_.has(listeners_key) || !node_.complete) return;
    // The image binds every advertised port.
    auto entries = listeners::list_entries(mark_placeholders(advertised->value));
    for (auto& entry : entries) {
      const auto host = entry.find("://");
      const auto port = entry.rfind(':');
      if (host == std::string::npos || port <= host || has_unknown(entry.substr(port)) ||
          !listeners::parse_listener("A://" + entry.substr(port))) {
        node_.opaque.insert(listeners_key);
        return;
      }
      entry.replace(host + 3, port - host - 3, "0.0.0.0");
    }
    assume(listeners_key, joined(entries, ","));
  }

  // Its bundled defaults have changed between builds of one version, so few of them are relied on.
  void run_bitnami() {
    for (const char* key :
         {listeners_key, advertised_key, "controller.quorum.bootstrap.servers", "zookeeper.connect",
          "sasl.enabled.mechanisms", "sasl.mechanism.inter.broker.protocol"}) {
      if (!node_.has(key)) node_.opaque.insert(key);
    }
    const bool old = node_.version && *node_.version < KafkaVersion{3, 6};
    if (old && !node_.has(roles_key) && !node_.has("zookeeper.connect")) node_.opaque.insert(roles_key);
    if (old && !node_.has("node.id")) node_.opaque.insert("node.id");
    if (!node_.complete) return;
    if (!node_.has(listeners_key)) {
      for (const char* key : {"inter.broker.listener.name", "listener.security.protocol.map"}) {
        if (!node_.has(key)) node_.opaque.insert(key);
      }
    }
    if (node_.has(roles_key) || !node_.has("zookeeper.connect"))
      assume("controller.listener.names", "CONTROLLER");
    if (!node_.knows(roles_key)) node_.settings.erase("controller.listener.names");
    assume(
        "listener.security.protocol.map",
        "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL");
  }

  void run_wurstmeister() {
    for (const std::string name : {"HOSTNAME_COMMAND", "PORT_COMMAND"}) {
      if (variable(name) == nullptr) continue;
      const std::string slot = "_{" + name + '}';
      for (auto& [key, setting] : node_.settings) {
        std::string marked;
        std::string_view rest = setting.value;
        for (auto at = rest.find(slot); at != std::string_view::npos; at = rest.find(slot)) {
          marked.append(rest.substr(0, at)).append(unknown_text(slot));
          rest.remove_prefix(at + slot.size());
        }
        setting.value = marked.append(rest);
      }
    }
    if (!node_.complete || node_.has(listeners_key)) return;
    if (node_.has(advertised_key)) {
      refuse(listeners_key, "the image exits if KAFKA_ADVERTISED_LISTENERS is set without it",
             "bind every advertised name");
      node_.opaque.insert(listeners_key);
    } else if (!node_.has("advertised.host.name") && variable("HOSTNAME_COMMAND") == nullptr) {
      refuse(listeners_key, "the image exits without a listener or a host name to advertise", "set it",
             "PLAINTEXT://:9092");
    } else if (!node_.has("advertised.host.name")) {
      node_.opaque.insert("advertised.host.name");
    }
    // Given Docker's socket, the script asks which port was published.
    const bool asks = std::ranges::any_of(container_.mounts,
                                          [](const auto& path) { return contains(path, "docker.sock"); });
    if (asks && !node_.has("advertised.port")) node_.opaque.insert("advertised.port");
  }

  const Container& container_;
  Image image_;
  Findings& findings_;
  Node node_;
};

}  // namespace

std::optional<Node> container_node(const Container& container, const Settings& links,
                                   std::optional<KafkaVersion> version, Findings& findings) {
  return StartScript(container, parse_image(container.image), findings).run(links, version);
}

}  // namespace herald::lint

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kafka/connection.h"

namespace herald::kafka {

struct Resource {
  enum class Type : std::int8_t { topic = 2, broker = 4 };
  Type type = Type::topic;
  std::string name;
  auto operator<=>(const Resource&) const = default;

  static Resource topic(std::string name) { return {Type::topic, std::move(name)}; }
  // Only that broker (or controller) will describe it.
  static Resource broker(int id) { return {Type::broker, std::to_string(id)}; }
  // Describing it yields only the settings that were set on it.
  static Resource cluster_default() { return {Type::broker, ""}; }
};

enum class ConfigSource : std::int8_t {
  unknown = 0,
  topic = 1,
  dynamic_broker = 2,
  cluster_default = 3,
  file = 4,
  built_in = 5,
};

struct ConfigValue {
  std::optional<std::string> value;  // absent when unset or sensitive
  ConfigSource source = ConfigSource::unknown;
};

struct ResourceConfig {
  Resource resource;
  Outcome outcome;
  std::map<std::string, ConfigValue> values;
};

// One result per resource, in the order asked. No keys means all keys.
std::vector<ResourceConfig> describe_configs(Connection& connection, const std::vector<Resource>& resources,
                                             const std::vector<std::string>& keys = {});

struct ConfigEdit {
  enum class Operation : std::int8_t { set = 0, remove = 1, append = 2, subtract = 3 };
  std::string key;
  std::string value;
  Operation operation = Operation::set;
};

// IncrementalAlterConfigs. Throws for the first resource that Kafka rejects; the others are still changed.
// A topic that no longer exists is no failure.
void alter_configs(Connection& connection, const std::map<Resource, std::vector<ConfigEdit>>& edits);

}  // namespace herald::kafka

#include "kafka/configs.h"

#include "kafka/api.h"

namespace herald::kafka {
namespace {

constexpr Api describe_configs_api{"DescribeConfigs", 32, {4, 4}};
constexpr Api alter_configs_api{"IncrementalAlterConfigs", 44, {1, 1}};

Resource read_resource(Reader& reply) { return {static_cast<Resource::Type>(reply.int8()), reply.string()}; }

ResourceConfig read_resource_config(Reader& reply) {
  ResourceConfig config{.outcome = reply.outcome()};
  config.resource = read_resource(reply);
  reply.each([&] {
    ConfigValue& entry = config.values[reply.string()];
    entry.value = reply.nullable_string();
    reply.boolean();  // read-only
    entry.source = static_cast<ConfigSource>(reply.int8());
    reply.boolean();  // sensitive
    if (reply.count() > 0) throw Malformed("it has synonyms, which were not asked for");
    reply.int8();             // type
    reply.nullable_string();  // documentation
  });
  return config;
}

}  // namespace

std::vector<ResourceConfig> describe_configs(Connection& connection, const std::vector<Resource>& resources,
                                             const std::vector<std::string>& keys) {
  Writer request;
  request.each(resources, [&](const Resource& resource) {
    request.int8(resource.type).string(resource.name);
    keys.empty() ? request.null() : request.count(keys.size());
    for (const std::string& key : keys) request.string(key);
  });
  request.int8(false).int8(false);  // no synonyms, no documentation
  return ask(connection, describe_configs_api, request, [&](Reader& reply) {
    // Kafka puts the resources that it refuses last.
    std::map<Resource, ResourceConfig> answers;
    reply.skip(throttle_time_size);
    reply.each([&] {
      ResourceConfig config = read_resource_config(reply);
      answers[config.resource] = config;
    });
    std::vector<ResourceConfig> configs;
    for (const Resource& resource : resources) {
      const auto answer = answers.find(resource);
      if (answer == answers.end()) throw Malformed("it leaves out a resource");
      configs.push_back(answer->second);
    }
    return configs;
  });
}

void alter_configs(Connection& connection, const std::map<Resource, std::vector<ConfigEdit>>& edits) {
  if (edits.empty()) return;
  Writer request;
  request.each(edits, [&](const auto& entry) {
    request.int8(entry.first.type).string(entry.first.name).each(entry.second, [&](const ConfigEdit& edit) {
      request.string(edit.key).int8(edit.operation);
      edit.operation == ConfigEdit::Operation::remove ? request.null() : request.string(edit.value);
    });
  });
  request.int8(false);  // validate only
  ask(connection, alter_configs_api, request, [&](Reader& reply) {
    reply.skip(throttle_time_size);
    reply.each([&] {
      const Outcome outcome = reply.outcome();
      const Resource resource = read_resource(reply);
      if (outcome.code == ErrorCode::unknown_topic_or_partition) return;
      const char* kind = resource.type == Resource::Type::topic ? "topic " : "broker ";
      require(outcome, connection, alter_configs_api,
              resource.name.empty() ? "all brokers" : kind + resource.name);
    });
  });
}

}  // namespace herald::kafka

#include "operator/survey.h"

#include <mutex>

#include "cluster/world.h"
#include "kafka/configs.h"
#include "kube/parallel.h"
#include "listeners/kafka_rules.h"
#include "operator/dialer.h"

namespace herald::controller {
namespace {

constexpr const char* min_in_sync_key = "min.insync.replicas";

std::string value_of(const kafka::ResourceConfig& config, const std::string& key) {
  return cluster::lookup(config.values, key).value.value_or("");
}

kafka::ResourceConfig describe_one(kafka::Connection& connection, const kafka::Resource& resource,
                                   const std::vector<std::string>& keys) {
  auto config = kafka::describe_configs(connection, {resource}, keys).at(0);
  if (!config.outcome.ok()) throw Error({"DescribeConfigs", describe(config.outcome)});
  return config;
}

cluster::BrokerView survey_broker(const Dialer& dialer, const cluster::SurveyRequest::Target& target) {
  auto connection = dialer.broker(target.id);
  const auto config = describe_one(connection, kafka::Resource::broker(target.id),
                                   {"advertised.listeners", "cordoned.log.dirs"});
  cluster::BrokerView view{.process = target.process,
                           .cordoned = !value_of(config, "cordoned.log.dirs").empty()};
  const auto advertised = listeners::parse_listener_list(value_of(config, "advertised.listeners"));
  for (const auto& listener : advertised.value_or(std::vector<listeners::ListenerAddress>{})) {
    view.advertised[listener.name] = to_string(listeners::Endpoint{listener.host, listener.port});
  }
  return view;
}

cluster::ClusterView survey_cluster(const Dialer& dialer, const cluster::SurveyRequest& request) {
  auto [source, broker] = dialer.any_broker();
  const auto partitions = [&needs = request.needs](kafka::Connection& connection) {
    return needs.partitions ? std::optional(survey_partitions(connection)) : std::nullopt;
  };
  // Of the user's Kafka only what a restart is judged by is our business.
  if (request.admin) return {.source = source, .partitions = partitions(broker)};
  const auto acls = kafka::describe_acls(broker);
  cluster::ClusterView view{
      .source = source,
      .registered = kafka::describe_cluster(broker).nodes,
      .acls = {acls.begin(), acls.end()},
      .min_in_sync = value_of(describe_one(broker, kafka::Resource::cluster_default(), {min_in_sync_key}),
                              min_in_sync_key),
      .metadata_level = cluster::lookup(broker.versions().finalized_features, "metadata.version"),
      .highest_metadata_level =
          cluster::lookup(broker.versions().supported_features, "metadata.version").max};
  const std::vector<std::string> internal_topics{"__consumer_offsets", "__transaction_state",
                                                 "__share_group_state"};
  for (const auto& topic : kafka::metadata(broker, internal_topics).topics) {
    for (const auto& partition : topic.partitions) {
      const int replicas = static_cast<int>(partition.replicas.size());
      int& fewest = view.internal_replicas.try_emplace(topic.name, replicas).first->second;
      fewest = std::min(fewest, replicas);
    }
  }
  view.partitions = partitions(broker);
  return view;
}

}  // namespace

cluster::PartitionsView survey_partitions(kafka::Connection& broker) {
  cluster::PartitionsView view;
  const auto note_moving = [&] {
    for (const auto& move : kafka::list_reassignments(broker)) view.moving.insert(move.partition);
  };
  // Before and after, as a move that starts or ends meanwhile leaves old and new replicas mixed in the
  // metadata.
  note_moving();
  view.topics = kafka::metadata(broker, kafka::all_topics).topics;
  note_moving();
  std::vector<kafka::Resource> topics;
  topics.reserve(view.topics.size());
  for (const auto& topic : view.topics) topics.push_back(kafka::Resource::topic(topic.name));
  if (topics.empty()) return view;
  for (const auto& config : kafka::describe_configs(broker, topics, {min_in_sync_key})) {
    const std::string minimum = value_of(config, min_in_sync_key);
    if (config.outcome.ok() && !minimum.empty()) view.min_in_sync[config.resource.name] = std::stoi(minimum);
  }
  return view;
}

cluster::View survey(const cluster::SurveyRequest& request) {
  const Dialer dialer(request);
  cluster::View view{.pods = request.pods,
                     .needs = request.needs,
                     .brokers = request.known_brokers,
                     .reachability = request.known_reachability};
  std::mutex mutex;
  std::vector<std::function<void()>> tasks;
  for (const auto& target : request.targets) {
    if (!target.broker || view.brokers.contains(target.id)) continue;
    tasks.emplace_back([&] {
      auto broker = survey_broker(dialer, target);
      const std::lock_guard lock(mutex);
      view.brokers[target.id] = std::move(broker);
    });
  }
  for (const auto& probe : request.probes) {
    tasks.emplace_back([&] {
      auto reachability = try_address(probe);
      const std::lock_guard lock(mutex);
      view.reachability[{probe.id, probe.listener}] = std::move(reachability);
    });
  }
  const auto ask = [&view](const std::function<void()>& question) {
    try {
      question();
    } catch (const std::exception& error) {
      view.trouble = error.what();
    }
  };
  ask([&] { kube::run_parallel(tasks, 16); });
  // What steps are judged by comes last, so that it is the most recent.
  ask([&] { view.quorum = dialer.active_controller().first; });
  if (view.quorum) ask([&] { view.cluster = survey_cluster(dialer, request); });
  return view;
}

}  // namespace herald::controller

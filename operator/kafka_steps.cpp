#include "operator/kafka_steps.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "kafka/configs.h"
#include "listeners/names.h"

namespace herald::controller {
namespace {

using Edit = kafka::ConfigEdit;
using Edits = std::map<kafka::Resource, std::vector<Edit>>;

constexpr const char* cordon_key = "cordoned.log.dirs";

// Entries are appended and subtracted, so that anyone else's throttles stay.
Edits throttle_edits(const std::vector<cluster::Move>& moves, std::optional<std::int64_t> bytes_per_second) {
  std::map<std::string, std::map<std::string, std::string>> lists;
  for (const auto& move : moves) {
    const auto add = [&](const char* key, int broker) {
      std::string& list = lists[move.topic][key];
      list += fmt::format("{}{}:{}", list.empty() ? "" : ",", move.partition, broker);
    };
    for (const int id : move.from) add("leader.replication.throttled.replicas", id);
    for (const int id : move.to) {
      if (std::ranges::count(move.from, id) == 0) add("follower.replication.throttled.replicas", id);
    }
  }
  Edits edits;
  for (const auto& [topic, by_key] : lists) {
    for (const auto& [key, list] : by_key) {
      edits[kafka::Resource::topic(topic)].push_back(
          {key, list, bytes_per_second ? Edit::Operation::append : Edit::Operation::subtract});
    }
  }
  for (const char* key : {"leader.replication.throttled.rate", "follower.replication.throttled.rate"}) {
    edits[kafka::Resource::cluster_default()].push_back(
        {key, std::to_string(bytes_per_second.value_or(0)),
         bytes_per_second ? Edit::Operation::set : Edit::Operation::remove});
  }
  return edits;
}

// Subtracting leaves an empty list behind, which would show on the topic for ever.
void clear_throttles(kafka::Connection& controller, const std::vector<cluster::Move>& moves) {
  const Edits subtractions = throttle_edits(moves, std::nullopt);
  kafka::alter_configs(controller, subtractions);
  std::vector<kafka::Resource> topics;
  for (const auto& edit : subtractions) {
    if (edit.first.type == kafka::Resource::Type::topic) topics.push_back(edit.first);
  }
  Edits removals;
  for (const auto& config : kafka::describe_configs(controller, topics)) {
    for (const Edit& edit : subtractions.at(config.resource)) {
      const auto left = config.values.find(edit.key);
      if (left != config.values.end() && left->second.value.value_or("").empty())
        removals[config.resource].push_back({edit.key, "", Edit::Operation::remove});
    }
  }
  if (!removals.empty()) kafka::alter_configs(controller, removals);
}

void require_success(const kafka::PartitionFailures& failures) {
  for (const auto& [partition, outcome] : failures) {
    if (outcome.code != kafka::ErrorCode::unknown_topic_or_partition)
      throw Error({fmt::format("{}-{}", partition.topic, partition.index), describe(outcome)});
  }
}

class Executor {
 public:
  explicit Executor(const Dialer& dialer) : dialer_(dialer) {}

  void operator()(const cluster::Restart&) const {
    throw std::logic_error("a restart is a step for Kubernetes");
  }

  // One that cannot be handed back now is left to Kafka's own rebalancing, and must not stop the roll.
  void operator()(const cluster::ElectLeaders& step) const {
    auto connection = controller();
    const auto failures = kafka::elect_preferred_leaders(connection, step.partitions);
    if (!failures.empty())
      spdlog::info("{} partitions keep their leader: {}", failures.size(),
                   describe(failures.begin()->second));
  }

  void operator()(const cluster::Cordon& step) const {
    auto connection = dialer_.broker(step.id);
    kafka::alter_configs(connection, {{kafka::Resource::broker(step.id), {{cordon_key, "*"}}}});
  }

  void operator()(const cluster::Uncordon& step) const {
    auto connection = controller();
    kafka::alter_configs(connection,
                         {{kafka::Resource::broker(step.id), {{cordon_key, "", Edit::Operation::remove}}}});
  }

  void operator()(const cluster::StartMoves& step) const {
    auto connection = controller();
    kafka::alter_configs(connection, throttle_edits(step.moves, step.bytes_per_second));
    std::map<kafka::TopicPartition, std::optional<std::vector<int>>> replicas;
    for (const auto& move : step.moves) replicas[{move.topic, move.partition}] = move.to;
    require_success(kafka::alter_reassignments(connection, replicas));
  }

  void operator()(const cluster::EndMoves& step) const {
    auto connection = controller();
    std::map<kafka::TopicPartition, std::optional<std::vector<int>>> replicas;
    for (const auto& partition : step.cancel) replicas[partition] = kafka::cancel_reassignment;
    if (!replicas.empty()) require_success(kafka::alter_reassignments(connection, replicas));
    clear_throttles(connection, step.moves);
  }

  void operator()(const cluster::Unregister& step) const {
    auto connection = controller();
    kafka::unregister_broker(connection, step.id);
  }

  void operator()(const cluster::AddVoter& step) const {
    auto connection = controller();
    kafka::add_raft_voter(
        connection, step.id, step.directory_id,
        {{std::string(listeners::controller_listener), {step.host, listeners::controller_port}}});
  }

  void operator()(const cluster::RemoveVoter& step) const {
    auto connection = controller();
    kafka::remove_raft_voter(connection, step.id, step.directory_id);
  }

  void operator()(const cluster::ChangeUsers& step) const {
    auto connection = controller();
    for (const auto mechanism : {kafka::Scram::sha_512, kafka::Scram::sha_256}) {
      for (const auto& name : step.remove) kafka::delete_scram_user(connection, name, mechanism);
      for (const auto& [name, password] : step.set)
        kafka::upsert_scram_user(connection, name, mechanism, password.text);
    }
  }

  void operator()(const cluster::ChangeAcls& step) const {
    auto connection = controller();
    if (!step.add.empty()) kafka::create_acls(connection, step.add);
    if (!step.remove.empty()) kafka::delete_acls(connection, step.remove);
  }

  // Through a broker, which checks the value.
  void operator()(const cluster::SetMinInSync& step) const {
    auto connection = dialer_.any_broker().second;
    kafka::alter_configs(connection,
                         {{kafka::Resource::cluster_default(), {{"min.insync.replicas", step.value}}}});
  }

  void operator()(const cluster::RaiseMetadataVersion& step) const {
    auto connection = controller();
    kafka::update_features(connection, {{"metadata.version", static_cast<std::int16_t>(step.level)}});
  }

 private:
  kafka::Connection controller() const { return dialer_.active_controller().second; }

  const Dialer& dialer_;
};

}  // namespace

void carry_out(const cluster::Step& step, const Dialer& dialer) { std::visit(Executor(dialer), step); }

}  // namespace herald::controller

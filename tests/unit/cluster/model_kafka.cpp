#include "tests/unit/cluster/model_kafka.h"

#include <algorithm>

namespace herald::cluster::model {
namespace {

constexpr int session_seconds = 6;
// Longer than the operator's caches lag.
constexpr int seconds_to_start = 4;

bool has(const std::vector<int>& ids, int id) { return std::find(ids.begin(), ids.end(), id) != ids.end(); }

}  // namespace

bool Kafka::has_vote(int id) const {
  return servers.contains(id) && lookup(voters, id) == servers.at(id).directory;
}

bool Kafka::has_started(int id) const {
  return servers.contains(id) && servers.at(id).age >= seconds_to_start;
}

void Kafka::tick(Dice& dice) {
  ++now;
  std::vector<int> voting;
  for (auto& [id, server] : servers) {
    if (++server.age >= seconds_to_start && server.controller && has_vote(id)) voting.push_back(id);
  }
  if (voting.size() <= voters.size() / 2) {
    leader = -1;
    return;
  }
  if (!has(voting, leader)) leader = dice.pick(voting);
  for (const auto& [id, server] : servers) {
    if (server.age < seconds_to_start) continue;
    last_fetch[{id, server.directory}] = now;
    if (server.broker) sessions[id] = now + session_seconds;
  }
  for (auto& topic : partitions.topics) {
    for (auto& each : topic.partitions) replicate(dice, each);
  }
  finish_moves();
}

void Kafka::replicate(Dice& dice, kafka::Partition& partition) const {
  for (const int id : partition.replicas) {
    const bool keeps_up = is_unfenced(id) && (id == partition.leader || lookup(slow_until, id) <= now);
    if (!has(partition.in_sync, id)) {
      if (keeps_up && answers(id) && partition.leader != -1 && dice.percent(50))
        partition.in_sync.push_back(id);
    } else if (!keeps_up && partition.in_sync.size() > 1) {
      std::erase(partition.in_sync, id);
    }
  }
  if (!has(partition.in_sync, partition.leader) || !is_unfenced(partition.leader))
    partition.leader = is_unfenced(partition.in_sync.front()) ? partition.in_sync.front() : -1;
}

void Kafka::finish_moves() {
  for (const auto& [name, move] : decltype(moves)(moves)) {
    const auto& in_sync = partition(name).in_sync;
    if (std::ranges::all_of(move.to, [&](int id) { return has(in_sync, id); })) assign(name, move.to);
  }
}

void Kafka::assign(const kafka::TopicPartition& name, const std::vector<int>& replicas) {
  kafka::Partition& moved = partition(name);
  moved.replicas = replicas;
  std::erase_if(moved.in_sync, [&](int id) { return !has(replicas, id); });
  if (!has(replicas, moved.leader)) moved.leader = moved.in_sync.front();
  partitions.moving.erase(name);
  moves.erase(name);
}

kafka::Partition& Kafka::partition(const kafka::TopicPartition& name) {
  return std::ranges::find(partitions.topics, name.topic, &kafka::Topic::name)->partitions.at(name.index);
}

void Kafka::stop(int id, bool cleanly) {
  servers.erase(id);
  if (cleanly && sessions.contains(id)) sessions[id] = 0;
  if (leader == id) leader = -1;
}

void Kafka::create_topic(Dice& dice, int replicas, int minimum, bool chosen_replicas) {
  std::vector<int> eligible;
  for (const auto& [id, end] : sessions) {
    if (chosen_replicas || !cordoned.contains(id)) eligible.push_back(id);
  }
  if (leader == -1 || std::ssize(eligible) < replicas) return;
  kafka::Topic topic{.name = "topic" + std::to_string(partitions.topics.size())};
  for (int index = 0; index < 2; ++index) {
    kafka::Partition& made = topic.partitions.emplace_back(kafka::Partition{.index = index});
    while (std::ssize(made.replicas) < replicas) {
      const int id = dice.pick(eligible);
      if (has(made.replicas, id)) continue;
      made.replicas.push_back(id);
      if (is_unfenced(id)) made.in_sync.push_back(id);
    }
    if (made.in_sync.empty()) return;
    made.leader = made.in_sync.front();
  }
  partitions.min_in_sync[topic.name] = minimum;
  partitions.topics.push_back(std::move(topic));
}

bool Kafka::is_ready(int id) const {
  const Server& server = servers.at(id);
  if (leader == -1 || server.age < seconds_to_start || (server.controller && !has_vote(id))) return false;
  for (const auto& topic : partitions.topics) {
    for (const auto& each : topic.partitions) {
      if (each.leader != -1 && has(each.replicas, id) && !has(each.in_sync, id)) return false;
    }
  }
  return true;
}

bool Kafka::holds_replicas(int id) const {
  for (const auto& topic : partitions.topics) {
    for (const auto& each : topic.partitions) {
      if (has(each.replicas, id)) return true;
    }
  }
  return false;
}

bool Kafka::majority_serves(int without) const {
  const auto serves = [&](const auto& voter) {
    return voter.first != without && is_serving(voter.first) && has_vote(voter.first);
  };
  return std::ranges::count_if(voters, serves) > std::ssize(voters) / 2;
}

std::string Kafka::partition_that_needs(int id, const PartitionsView& seen) const {
  for (std::size_t n = 0; n < seen.topics.size(); ++n) {
    const kafka::Topic& topic = partitions.topics[n];
    for (const auto& each : topic.partitions) {
      if (!has(seen.topics[n].partitions[each.index].in_sync, id)) continue;
      const auto serving = std::ranges::count_if(each.in_sync, [&](int other) { return is_serving(other); });
      if (has(each.in_sync, id) && serving <= partitions.min_in_sync.at(topic.name) &&
          serving < std::ssize(each.replicas))
        return topic.name + "-" + std::to_string(each.index);
    }
  }
  return "";
}

View Kafka::survey(const SurveyRequest& request) const {
  View view{.pods = request.pods, .needs = request.needs, .brokers = request.known_brokers};
  int source = -1;
  bool leader_asked = false;
  for (const auto& target : request.targets) {
    leader_asked |= target.id == leader;
    if (!target.broker || !answers(target.id)) continue;
    view.brokers.try_emplace(target.id, BrokerView{target.process, servers.at(target.id).advertised,
                                                   cordoned.contains(target.id)});
    if (source == -1 || source == request.needs.judged) source = target.id;
  }
  if (!leader_asked) return view;

  kafka::Quorum& quorum = view.quorum.emplace(kafka::Quorum{.leader = leader});
  const auto replica = [&](int id, const std::string& directory) {
    const int fetched = lookup(last_fetch, {id, directory});
    return kafka::QuorumReplica{
        .id = id, .directory_id = directory, .last_caught_up_ms = fetched == 0 ? -1 : fetched * 1000L};
  };
  for (const auto& [id, directory] : voters) quorum.voters.push_back(replica(id, directory));
  for (const auto& [node, fetched] : last_fetch) {
    if (lookup(voters, node.first) != node.second)
      quorum.observers.push_back(replica(node.first, node.second));
  }
  if (source == -1) return view;

  ClusterView& cluster = view.cluster.emplace(ClusterView{
      .source = source, .acls = acls, .min_in_sync = min_in_sync, .metadata_level = metadata_level});
  for (const auto& [id, end] : sessions) cluster.registered.push_back({.id = id, .fenced = end <= now});
  if (request.needs.partitions) cluster.partitions = partitions;
  return view;
}

bool Kafka::change_partitions(const Step& step) {
  if (const auto* election = std::get_if<ElectLeaders>(&step)) {
    for (const auto& name : election->partitions) {
      kafka::Partition& each = partition(name);
      if (has(each.in_sync, each.replicas.front())) each.leader = each.replicas.front();
    }
  } else if (const auto* start = std::get_if<StartMoves>(&step)) {
    for (const Move& move : start->moves) {
      const kafka::TopicPartition name{move.topic, move.partition};
      throttled.insert(name);
      auto& replicas = partition(name).replicas;
      moves[name] = {.from = replicas, .to = move.to};
      partitions.moving.insert(name);
      for (const int id : move.to) {
        if (!has(replicas, id)) replicas.push_back(id);
      }
    }
  } else {
    const auto& end = std::get<EndMoves>(step);
    for (const auto& name : end.cancel) {
      if (!moves.contains(name)) continue;
      const std::vector<int> from = moves.at(name).from;
      if (std::ranges::none_of(partition(name).in_sync, [&](int id) { return has(from, id); })) return false;
      assign(name, from);
    }
    for (const Move& move : end.moves) throttled.erase({move.topic, move.partition});
  }
  return true;
}

bool Kafka::carry_out(const Step& step) {
  if (leader == -1) return false;
  if (const auto* cordon = std::get_if<Cordon>(&step)) {
    if (!answers(cordon->id)) return false;
    cordoned.insert(cordon->id);
  } else if (const auto* uncordon = std::get_if<Uncordon>(&step)) {
    if (!sessions.contains(uncordon->id)) return false;
    cordoned.erase(uncordon->id);
  } else if (const auto* unregister = std::get_if<Unregister>(&step)) {
    sessions.erase(unregister->id);
  } else if (const auto* add = std::get_if<AddVoter>(&step)) {
    return lookup(last_fetch, {add->id, add->directory_id}) == now && servers.contains(add->id) &&
           voters.emplace(add->id, add->directory_id).second;
  } else if (const auto* remove = std::get_if<RemoveVoter>(&step)) {
    if (lookup(voters, remove->id) != remove->directory_id) return false;
    voters.erase(remove->id);
    if (leader == remove->id) leader = -1;
  } else if (const auto* change = std::get_if<ChangeAcls>(&step)) {
    acls.insert(change->add.begin(), change->add.end());
    for (const auto& acl : change->remove) acls.erase(acl);
  } else if (const auto* minimum = std::get_if<SetMinInSync>(&step)) {
    min_in_sync = minimum->value;
  } else {
    return change_partitions(step);
  }
  return true;
}

}  // namespace herald::cluster::model

#include "cluster/steps/moves.h"

#include <algorithm>

namespace herald::cluster {
namespace {

class Placer {
 public:
  Placer(const PartitionsView& partitions, const std::vector<kafka::Node>& registered, int brokers)
      : brokers_(brokers) {
    for (const auto& node : registered) {
      if (node.id >= brokers) continue;
      racks_[node.id] = node.rack;
      if (!node.fenced) live_.push_back(node.id);
    }
    for (const auto& topic : partitions.topics) {
      for (const auto& partition : topic.partitions) {
        for (const int id : partition.replicas) ++replicas_[id];
        if (!partition.replicas.empty()) ++leaders_[partition.replicas.front()];
      }
    }
  }

  // Empty if too few brokers are live.
  std::vector<int> replace_leavers(std::vector<int> replicas) {
    for (int& replica : replicas) {
      if (replica < brokers_) continue;
      const bool leads = &replica == &replicas.front();
      const auto cost = [&](int id) {
        const auto in_rack = std::ranges::count_if(
            replicas, [&](int other) { return other < brokers_ && racks_[other] == racks_[id]; });
        return std::tuple(std::ranges::count(replicas, id), in_rack, replicas_[id], leads ? leaders_[id] : 0,
                          id);
      };
      const auto best = std::ranges::min_element(live_, {}, cost);
      if (best == live_.end() || std::ranges::count(replicas, *best) != 0) return {};
      replica = *best;
      ++replicas_[replica];
      if (leads) ++leaders_[replica];
    }
    return replicas;
  }

 private:
  int brokers_;
  std::vector<int> live_;
  std::map<int, std::string> racks_;
  std::map<int, int> replicas_;
  std::map<int, int> leaders_;
};

}  // namespace

std::vector<Move> plan_moves(const PartitionsView& partitions, const std::vector<kafka::Node>& registered,
                             int brokers, std::size_t limit) {
  Placer placer(partitions, registered, brokers);
  std::vector<Move> moves;
  for (const auto& topic : partitions.topics) {
    for (const auto& partition : topic.partitions) {
      if (std::ranges::none_of(partition.replicas, [&](int id) { return id >= brokers; }) ||
          partitions.moving.contains({topic.name, partition.index})) {
        continue;
      }
      auto to = placer.replace_leavers(partition.replicas);
      if (!to.empty()) moves.push_back({topic.name, partition.index, partition.replicas, std::move(to)});
      if (moves.size() == limit) return moves;
    }
  }
  return moves;
}

}  // namespace herald::cluster

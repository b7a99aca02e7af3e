#pragma once

#include "cluster/steps/step.h"
#include "cluster/survey_request.h"
#include "tests/unit/listeners/dice.h"

namespace herald::cluster::model {

// What Kafka does by itself, second by second, and how it answers the operator.
struct Kafka {
  struct Server {
    bool broker = false;
    bool controller = false;
    std::string directory;
    StringMap advertised;
    int age = 0;
    bool stopping = false;  // still in sync, but not for long
  };

  void tick(Dice& dice);
  // A crashed broker counts as in sync until its session ends.
  void stop(int id, bool cleanly);
  // Chosen replicas may be on any registered broker; otherwise Kafka keeps off cordoned ones.
  void create_topic(Dice& dice, int replicas, int minimum, bool chosen_replicas);

  bool is_serving(int id) const { return servers.contains(id) && !servers.at(id).stopping; }
  bool has_started(int id) const;
  bool has_vote(int id) const;
  // As the sidecar judges it.
  bool is_ready(int id) const;
  bool holds_replicas(int id) const;
  bool majority_serves(int without = -1) const;
  // A partition that the loss of this broker would needlessly stop, or nothing.
  // Those that it has only just caught up on, since `seen`, are no worse off than they were.
  std::string partition_that_needs(int id, const PartitionsView& seen) const;

  View survey(const SurveyRequest& request) const;
  // False if it is refused.
  bool carry_out(const Step& step);

  int now = 0;
  std::map<int, Server> servers;      // those that run
  std::map<int, std::string> voters;  // their directories
  int leader = -1;
  std::map<std::pair<int, std::string>, int> last_fetch;
  std::map<int, int> sessions;    // of each registered broker, when it ends
  std::map<int, int> slow_until;  // it falls out of sync meanwhile
  PartitionsView partitions;
  std::map<kafka::TopicPartition, Move> moves;
  std::set<kafka::TopicPartition> throttled;
  std::set<int> cordoned;
  std::set<kafka::Acl> acls;
  std::string min_in_sync;
  int metadata_level = 0;

 private:
  bool answers(int id) const { return has_started(id) && sessions.contains(id); }
  bool is_unfenced(int id) const { return lookup(sessions, id) > now; }
  void replicate(Dice& dice, kafka::Partition& partition) const;
  void finish_moves();
  void assign(const kafka::TopicPartition& name, const std::vector<int>& replicas);
  kafka::Partition& partition(const kafka::TopicPartition& name);
  bool change_partitions(const Step& step);
};

}  // namespace herald::cluster::model

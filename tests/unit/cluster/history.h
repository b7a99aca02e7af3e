#pragma once

#include "tests/unit/cluster/model_operator.h"

namespace herald::cluster::model {

// How often each thing happened, over many histories.
using Tally = std::map<std::string, int>;

// One cluster's life: it forms, is changed and disturbed at random, and is then left to settle. The operator
// is driven as Reconciler and KafkaLink drive it, on caches that lag, and it may die after any write.
class History {
 public:
  History(int seed, Operator& herald, bool with_certificates, Tally& tally);

  // Throws std::logic_error at the first broken promise.
  void play();
  const std::string& story() const { return story_; }

 private:
  // All that is lost when the operator dies.
  struct Memory {
    std::shared_ptr<const View> view;
    int viewed_at = 0;
    int faults_viewed = 0;
    bool spent = false;
    std::optional<Step> done;
    std::map<std::size_t, int> failed_until;
    std::optional<SurveyRequest> request;  // under way, after the step if there is one
    std::optional<Step> step;
    int faults_before_step = 0;
  };

  void tell(const std::string& text);
  void second();
  void change_wish();
  void disturb();
  void calm_down();
  void owe_restarts(int count);

  void refresh_caches();
  void reconcile();
  bool dies();
  void restart(const Restart& step);
  void ask_kafka();

  bool knows_all_faults() const;
  void check_write();
  void check_restart(int id);
  void check_step(const Step& step, bool had_majority) const;
  void check_trust();
  // Empty once the cluster is as wished.
  std::string unsettled() const;
  void settle();

  Dice dice_;
  Operator& herald_;
  bool with_certificates_;
  Tally& tally_;
  std::string story_;
  Wish wish_;
  int changes_ = 0;
  Kubernetes kube_;
  Kafka& kafka_ = kube_.kafka;

  Memory memory_;
  Observed cache_;
  int pods_cached_at_ = 0;
  int down_until_ = 0;
  int death_chance_ = 0;
  int writes_ = 0;
  bool idle_ = false;
  std::string waiting_;

  // The operator does not answer for a fault that neither its caches nor its last survey could show.
  int faults_ = 0;
  int faults_cached_ = 0;
  std::map<int, int> restarts_owed_;
  std::map<int, int> restarts_;
  Record checked_record_;
  std::map<int, int> checked_settings_;
  std::map<int, int> tried_on_;  // by fatal settings, the node that was given them
  std::set<std::string> verified_;
};

}  // namespace herald::cluster::model

#include "tests/unit/cluster/history.h"

#include <algorithm>

#include "cluster/steps/metadata_version.h"

namespace herald::cluster::model {
namespace {

constexpr int most_brokers = 5;
constexpr int longest_lag = 3;

}  // namespace

History::History(int seed, Operator& herald, bool with_certificates, Tally& tally)
    : dice_(seed), herald_(herald), with_certificates_(with_certificates), tally_(tally) {
  wish_.brokers = dice_.pick<int>({3, 3, 4, 5});
  kube_.combined = wish_.combined = dice_.percent(30);
  kube_.founders = wish_.controllers = dice_.pick<int>({1, 3, 3});
  kafka_.metadata_level = cordon_metadata_level - dice_.below(2);
}

void History::tell(const std::string& text) { story_ += std::to_string(kafka_.now) + " " + text + "\n"; }

void History::play() {
  tell(std::to_string(wish_.brokers) + " brokers, " + std::to_string(wish_.controllers) +
       (wish_.combined ? " of which vote" : " controllers"));
  death_chance_ = dice_.pick<int>({0, 5});
  settle();
  kafka_.create_topic(dice_, 3, 2, false);
  kafka_.create_topic(dice_, 3, 2, false);

  kube_.longest_wait_for_address = 30;
  death_chance_ = dice_.pick<int>({0, 0, 10, 30, 100});
  const int disturbance_chance = dice_.pick<int>({5, 15, 30});
  change_wish();
  for (int left = 10 + dice_.below(dice_.percent(10) ? 120 : 40); left > 0; --left) {
    if (dice_.percent(5)) change_wish();
    if (dice_.percent(disturbance_chance)) disturb();
    second();
  }
  calm_down();
  settle();

  writes_ = 0;
  for (int n = 0; n < 6; ++n) {
    if (n == 2) memory_ = {};
    second();
  }
  promise(writes_ == 0, "the operator wrote at rest");
}

void History::second() {
  kube_.tick(dice_);
  if (with_certificates_) check_trust();
  if (kafka_.now < down_until_) return;
  refresh_caches();
  if (memory_.request && dice_.percent(80)) ask_kafka();
  if (kafka_.now >= down_until_) reconcile();
}

void History::settle() {
  for (const int limit = kafka_.now + 1000; !idle_ || !unsettled().empty(); second()) {
    if (kafka_.now == limit)
      throw std::logic_error("it does not settle: " + (idle_ ? unsettled() : waiting_));
  }
}

void History::owe_restarts(int count) {
  for (int n = 0; n < most_brokers; ++n) {
    restarts_owed_[n] += count;
    restarts_owed_[listeners::first_controller_id + n] += count;
  }
}

void History::change_wish() {
  const int kind = dice_.below(with_certificates_ ? 21 : 20);
  if (kind < 8) {
    ++changes_;
    wish_.settings = kind < 4 ? changes_ : -2 * changes_ - dice_.below(2);
    owe_restarts(1);
    tell("settings " + std::to_string(wish_.settings));
  } else if (kind < 10) {
    ++wish_.image;
    owe_restarts(1);
    tell("a new image");
  } else if (kind < 16 || (kind < 20 && wish_.combined)) {
    wish_.brokers = 3 + dice_.below(most_brokers - 2);
    tell("scale to " + std::to_string(wish_.brokers) + " brokers");
  } else if (kind < 20) {
    wish_.controllers = dice_.pick<int>({1, 3, 5});
    tell("scale to " + std::to_string(wish_.controllers) + " controllers");
  } else {
    ++wish_.rotation;
    owe_restarts(3);
    tell("rotate the authorities");
  }
}

void History::disturb() {
  const auto& pods = kube_.live.pods;
  const int id = std::next(pods.begin(), dice_.below(static_cast<int>(pods.size())))->first;
  const std::string node = " node " + std::to_string(id);
  const int kind = dice_.below(10);
  if (kind < 7) ++faults_;
  if (kind < 2) {
    tell("crash" + node);
    kube_.crash(dice_, id);
  } else if (kind < 4) {
    if (!kube_.may_evict(id)) return;
    kube_.terminate(dice_, id);
    const int wait = dice_.percent(20) ? dice_.below(90) : 0;
    kube_.slots[id].unschedulable_until = kafka_.now + wait;
    tell("drain" + node + ", unschedulable for " + std::to_string(wait));
  } else if (kind < 6) {
    tell("create a topic");
    const int replicas = dice_.pick<int>({1, 2, 3, 3});
    const int minimum = 1 + dice_.below(std::min(replicas, 2));
    kafka_.create_topic(dice_, replicas, minimum, dice_.percent(30));
  } else if (kind < 7 && is_broker(id)) {
    tell("slow down" + node);
    kafka_.slow_until[id] = kafka_.now + dice_.below(30);
  } else if (kind < 7) {
    // A quorum cannot outlive the disks of half its voters.
    const auto intact = [&](const auto& voter) { return kube_.slots[voter.first].directory == voter.second; };
    if (kafka_.voters.size() < 3 || kube_.stored.record.controllers > wish_.controllers ||
        !std::ranges::all_of(kafka_.voters, intact))
      return;
    tell("wipe" + node);
    kube_.wipe(id);
  } else if (kind < 9 && kube_.stored.services.contains(id)) {
    tell("a new address for" + node);
    kube_.reassign_address(id);
  } else if (is_broker(id)) {
    tell("a gap in the address of" + node);
    kube_.balancers[id].blank_until = kafka_.now + dice_.below(30);
  }
}

void History::calm_down() {
  tell("calm");
  idle_ = false;
  death_chance_ = 0;
  kube_.longest_wait_for_address = 1;
  kafka_.slow_until.clear();
  for (auto& slot : kube_.slots) slot.second.unschedulable_until = 0;
  for (auto& balancer : kube_.balancers) balancer.second.blank_until = 0;
  if (wish_.settings >= 0) return;
  wish_.settings = dice_.percent(50) ? 0 : ++changes_;
  owe_restarts(1);
}

// Whatever came and went between two refreshes is never seen.
void History::refresh_caches() {
  if (dice_.percent(50)) cache_.addresses = kube_.live.addresses;
  if (kafka_.now < pods_cached_at_ + longest_lag && dice_.percent(30)) return;
  cache_.pods = kube_.live.pods;
  cache_.claims = kube_.live.claims;
  pods_cached_at_ = kafka_.now;
  faults_cached_ = faults_;
}

bool History::dies() {
  ++writes_;
  if (!dice_.percent(death_chance_)) return false;
  tell("  the operator dies");
  ++tally_["died"];
  memory_ = {};
  down_until_ = kafka_.now + 1 + (dice_.percent(10) ? dice_.below(10) : 0);
  return true;
}

void History::reconcile() {
  World world{.now = kube_.now(), .view = memory_.view, .done = memory_.done};
  world.view_is_recent =
      memory_.view && !memory_.request && !memory_.spent && kafka_.now < memory_.viewed_at + 2;
  for (const auto& [kind, until] : memory_.failed_until) {
    if (kafka_.now < until) world.failures[kind] = "refused";
  }
  const bool viewed = world.view_is_recent;
  Stored& stored = kube_.stored;
  Pass pass = herald_.pass(wish_, cache_, std::move(world), stored);
  idle_ = viewed && pass.writes.empty() && pass.verdict.idle() && pass.reports_done &&
          cache_.pods == kube_.live.pods;
  const std::string& waiting = pass.verdict.waiting.message;
  if (!waiting.empty() && std::exchange(waiting_, waiting) != waiting) tell("  " + waiting);

  for (const auto& write : pass.writes) {
    write();
    check_write();
    if (dies()) return;
  }
  memory_.done.reset();
  auto& step = pass.verdict.step;
  if (const auto* eviction = step ? std::get_if<Restart>(&*step) : nullptr) {
    restart(*eviction);
    if (dies()) return;
    step.reset();
  }
  // The minute between surveys at rest is cut short, so that a history is not spent on waiting.
  const bool due = kafka_.now >= memory_.viewed_at + std::min<long>(pass.patience.count(), 3);
  if (memory_.request || !(step || pass.survey_is_due || due)) return;
  memory_.request = std::move(pass.survey);
  memory_.step = std::move(step);
  memory_.faults_before_step = std::min(faults_cached_, memory_.faults_viewed);
  if (dice_.percent(50)) ask_kafka();
}

void History::restart(const Restart& step) {
  memory_.spent = true;
  const Pod& pod = lookup(kube_.live.pods, step.id);
  if (pod.uid != step.pod_uid || pod.terminating) return;
  if (!kube_.may_evict(step.id)) {
    memory_.failed_until[Step(step).index()] = kafka_.now + 2;
    return;
  }
  tell("  node " + std::to_string(step.id) + " is evicted");
  check_restart(step.id);
  kube_.terminate(dice_, step.id);
  cache_.pods[step.id] = pod;
}

void History::ask_kafka() {
  if (const auto step = std::exchange(memory_.step, std::nullopt)) {
    const bool had_majority = kafka_.majority_serves();
    if (kafka_.carry_out(*step)) {
      ++tally_[describe(*step).reason];
      if (memory_.faults_before_step == faults_) check_step(*step, had_majority);
      memory_.done = step;
    } else {
      memory_.failed_until[step->index()] = kafka_.now + 3;
    }
    if (dies()) return;
  }
  memory_.view = std::make_shared<const View>(kafka_.survey(*std::exchange(memory_.request, std::nullopt)));
  memory_.viewed_at = kafka_.now;
  memory_.faults_viewed = faults_;
  memory_.spent = false;
}

}  // namespace herald::cluster::model

// The promises, judged by the model's own state and never by the product's rules.
#include "pki/certificate.h"
#include "tests/unit/cluster/history.h"

namespace herald::cluster::model {

bool History::knows_all_faults() const {
  return faults_cached_ == faults_ && (!memory_.view || memory_.faults_viewed == faults_);
}

void History::check_write() {
  const Record& record = kube_.stored.record;
  const Record& before = checked_record_;
  if (record.stopped_from != 0 && record.stopped_from != before.stopped_from && knows_all_faults()) {
    for (int id = record.stopped_from; id < record.brokers; ++id)
      promise(!kafka_.holds_replicas(id), "a broker was stopped with replicas", id);
  }
  for (int id = record.brokers; id < before.brokers; ++id)
    promise(!kafka_.holds_replicas(id), "a broker left with replicas", id);
  for (int n = record.controllers; n < before.controllers; ++n) {
    const int id = listeners::first_controller_id + n;
    promise(!kafka_.voters.contains(id), "a controller left with its vote", id);
  }
  checked_record_ = {
      .brokers = record.brokers, .controllers = record.controllers, .stopped_from = record.stopped_from};

  std::erase_if(tried_on_, [&](const auto& trial) { return !record.joined.contains(trial.second); });
  for (const auto& [id, plan] : kube_.stored.plans) {
    if (std::exchange(checked_settings_[id], plan.settings) == plan.settings) continue;
    if (!is_fatal(plan.settings, id) || !record.joined.contains(id)) continue;
    ++tally_["tried fatal settings"];
    const int first = tried_on_.try_emplace(plan.settings, id).first->second;
    const Pod& pod = lookup(cache_.pods, id);
    // One that is down on a template that it has never run has nothing to fall back on.
    if (first != id && !pod.ready && !record.joined.at(id).starts_with(pod.template_digest)) continue;
    // One that has long been down may be what keeps the first from being evicted.
    const bool long_down = kube_.now() - std::max(pod.created, pod.ready_changed) > std::chrono::seconds(60);
    const bool first_runs_on = lookup(cache_.pods, first).ready && !pod.ready && long_down;
    promise(first == id || first_runs_on, "fatal settings reached a second node", id);
  }
}

void History::check_restart(int id) {
  const int addresses = static_cast<int>(kube_.balancers[id].ever.size());
  promise(++restarts_[id] <= restarts_owed_[id] + std::max(addresses - 1, 0), "a needless restart", id);
  if (!kafka_.has_started(id) || !knows_all_faults()) return;
  ++tally_["restarted while serving"];
  const View* view = memory_.view.get();
  const bool surveyed = view != nullptr && view->cluster && view->cluster->partitions;
  const PartitionsView& seen = surveyed ? *view->cluster->partitions : kafka_.partitions;
  if (const std::string partition = kafka_.partition_that_needs(id, seen); !partition.empty())
    promise(false, ("a restart left too few replicas of " + partition).c_str(), id);
  if (kafka_.has_vote(id) && kafka_.voters.size() > 2 && kafka_.majority_serves())
    promise(kafka_.majority_serves(id), "a restart cost the quorum its majority", id);
  if (!kube_.live.pods.at(id).ready) return;
  for (const auto& [other, signature] : kube_.stored.record.joined) {
    if (is_broker(other) == is_broker(id))
      promise(lookup(kube_.live.pods, other).ready, "a restart began while another was down", other);
  }
}

void History::check_step(const Step& step, bool had_majority) const {
  promise(!had_majority || kafka_.majority_serves(), "a change of voters cost the quorum its majority");
  if (const auto* unregister = std::get_if<Unregister>(&step)) {
    promise(!kafka_.is_serving(unregister->id) && !kafka_.holds_replicas(unregister->id),
            "a broker was unregistered in use", unregister->id);
  }
}

void History::check_trust() {
  for (const auto& server : kafka_.servers) {
    for (const auto& client : kafka_.servers) {
      const std::string& certificate = kube_.slots[server.first].loaded.certificate;
      const std::string& trusted = kube_.slots[client.first].loaded.trusted;
      if (verified_.insert(certificate + trusted).second)
        promise(pki::signed_by(certificate, trusted), "a node is not trusted by all", server.first);
    }
  }
}

std::string History::unsettled() const {
  const auto& pods = kube_.live.pods;
  if (std::ssize(pods) != wish_.brokers + (wish_.combined ? 0 : wish_.controllers)) return "the pods' number";
  for (const auto& [id, pod] : pods) {
    const Launch& loaded = kube_.slots.at(id).loaded;
    const Workload& workload = is_broker(id) ? kube_.stored.brokers : kube_.stored.controllers;
    if (!pod.ready || pod.template_digest != workload.pod_template || loaded.settings != wish_.settings ||
        loaded.address != lookup(kube_.live.addresses, id))
      return "node " + std::to_string(id);
  }
  if (std::ssize(kafka_.voters) != wish_.controllers) return "the voters' number";
  for (const auto& voter : kafka_.voters) {
    if (!kafka_.has_vote(voter.first)) return "a voter that is gone";
  }
  if (std::ssize(kafka_.sessions) != wish_.brokers) return "the registered brokers";
  if (std::ssize(kube_.stored.services) != wish_.brokers) return "the Services";
  if (!kafka_.cordoned.empty()) return "a cordon";
  if (!kafka_.throttled.empty() || !kafka_.moves.empty()) return "a throttle or a move";
  return "";
}

}  // namespace herald::cluster::model

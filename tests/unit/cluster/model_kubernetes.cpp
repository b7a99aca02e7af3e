#include "tests/unit/cluster/model_kubernetes.h"

#include <algorithm>

namespace herald::cluster::model {

void Kubernetes::tick(Dice& dice) {
  scale(dice, 0);
  scale(dice, listeners::first_controller_id);
  assign_addresses(dice);
  std::erase_if(live.pods, [&](const auto& pod) {
    const bool gone = pod.second.terminating && slots[pod.first].due <= kafka.now;
    if (gone) kafka.stop(pod.first, pod.second.running);
    return gone;
  });
  kafka.tick(dice);
  for (auto& [id, pod] : live.pods) {
    if (!pod.terminating && !pod.ready) run(dice, id, pod);
  }
}

void Kubernetes::scale(Dice& dice, int first_id) {
  const Workload& workload = stored.workload(first_id);
  for (int id = first_id; id < first_id + workload.replicas; ++id) {
    if (live.pods.contains(id)) continue;
    live.pods[id] = {
        .uid = std::to_string(++serial_), .template_digest = workload.pod_template, .created = now()};
    live.claims.try_emplace(id, serial_);
    slots[id].file.reset();
    slots[id].due = kafka.now + 1 + dice.below(2);
  }
  for (const auto& [id, pod] : live.pods) {
    if (is_broker(id) == is_broker(first_id) && id >= first_id + workload.replicas) terminate(dice, id);
  }
}

void Kubernetes::assign_addresses(Dice& dice) {
  for (auto& [id, balancer] : balancers) {
    if (!stored.services.contains(id)) balancer.address.clear();
    if (balancer.address.empty() || balancer.blank_until > kafka.now) live.addresses.erase(id);
  }
  for (const int id : stored.services) {
    Balancer& balancer = balancers[id];
    if (balancer.address.empty()) {
      reassign_address(id);
      balancer.blank_until = kafka.now + dice.below(longest_wait_for_address);
    }
    if (balancer.blank_until <= kafka.now) live.addresses[id] = balancer.address;
  }
}

void Kubernetes::reassign_address(int id) {
  balancers[id].address = "lb" + std::to_string(++serial_) + ".example.com";
  balancers[id].ever.insert(balancers[id].address);
}

void Kubernetes::terminate(Dice& dice, int id) {
  Pod& pod = live.pods.at(id);
  if (std::exchange(pod.terminating, true)) return;
  pod.ready = false;
  slots[id].due = kafka.now + dice.below(5);
  if (kafka.servers.contains(id)) kafka.servers.at(id).stopping = true;
}

bool Kubernetes::may_evict(int id) {
  const auto healthy = std::ranges::count_if(
      live.pods, [&](const auto& pod) { return is_broker(pod.first) == is_broker(id) && pod.second.ready; });
  return !live.pods.at(id).ready || healthy > stored.workload(id).min_available;
}

void Kubernetes::crash(Dice& dice, int id) {
  Pod& pod = live.pods.at(id);
  if (!pod.running || pod.terminating) return;
  if (pod.ready) pod.ready_changed = now();
  pod.running = pod.ready = false;
  pod.failing = true;
  pod.trouble = "Kafka has exited";
  slots[id].due = kafka.now + 1 + dice.below(8);
  kafka.stop(id, false);
}

void Kubernetes::wipe(int id) {
  kafka.stop(id, false);
  live.pods.erase(id);
  live.claims.erase(id);
  slots[id].directory.clear();
}

void Kubernetes::run(Dice& dice, int id, Pod& pod) {
  Slot& slot = slots[id];
  if (pod.node.empty()) {
    pod.trouble = slot.unschedulable_until > kafka.now ? "no node fits" : "";
    if (!pod.trouble.empty()) return;
    pod.node = "node";
    pod.ip = "10.0.0.1";
  }
  if (!pod.running) {
    if (stored.plans.contains(id) && !stored.plans.at(id).waiting) slot.file = stored.plans.at(id);
    if (slot.due <= kafka.now && slot.file && format(id, pod)) start(id, pod);
  } else if (is_fatal(slot.loaded.settings, id)) {
    if (dice.percent(40)) crash(dice, id);
  } else if (kafka.is_ready(id)) {
    pod.ready = true;
    pod.ready_changed = now();
    pod.failing = false;
    pod.trouble.clear();
  }
}

bool Kubernetes::format(int id, const Pod& pod) {
  Slot& slot = slots[id];
  if (!slot.directory.empty()) return true;
  if (!slot.file->founder) {
    slot.directory = "directory" + std::to_string(++serial_);
    return true;
  }
  if (slot.file->founding_pod != pod.uid) return false;
  promise(!std::exchange(slot.has_founded, true), "a wiped controller founded a second quorum", id);
  slot.directory = "founder";
  if (!kafka.voters.empty()) return true;
  for (int n = 0; n < founders; ++n)
    kafka.voters[(combined ? 0 : listeners::first_controller_id) + n] = slot.directory;
  return true;
}

void Kubernetes::start(int id, Pod& pod) {
  Slot& slot = slots[id];
  slot.loaded = *slot.file;
  promise(!is_broker(id) || balancers[id].ever.contains(slot.loaded.address),
          "a broker started without an address of its own", id);
  if (pod.report) ++pod.restarts;
  pod.report = slot.loaded.report;
  pod.running = true;
  if (is_fatal(slot.loaded.settings, id)) return;
  kafka.servers[id] = {.broker = is_broker(id),
                       .controller = combined ? id < founders : !is_broker(id),
                       .directory = slot.directory,
                       .advertised = slot.loaded.advertised};
}

}  // namespace herald::cluster::model

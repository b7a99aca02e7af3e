#include <algorithm>

#include "cluster/identity.h"
#include "cluster/steps/next_step.h"
#include "tests/unit/cluster/model_operator.h"

namespace herald::cluster::model {
namespace {

Launch make_launch(int id, int settings, const std::string& address) {
  return {.settings = settings,
          .address = address,
          .waiting = is_broker(id) && address.empty(),
          .report = {.revision = {std::to_string(settings), address}}};
}

class SteppingOperator : public Operator {
 public:
  Pass pass(const Wish& wish, const Observed& observed, World world, Stored& stored) override {
    spec_.brokers.replicas = wish.brokers;
    spec_.controllers.replicas = wish.controllers;
    spec_.combined = wish.combined;
    Record record = stored.record;
    record.replication_factor = 3;
    record.brokers = std::max(record.brokers, wish.brokers);
    record.controllers = std::max(record.controllers, wish.controllers);
    if (record.stopped_from < wish.brokers) record.stopped_from = 0;
    if (world.done) note_done(*world.done, record);

    Pass pass;
    Situation situation{.spec = spec_, .now = world.now, .failures = world.failures};
    std::map<int, Launch> wanted;
    for (const int id : node_ids(spec_, record)) {
      const std::string& address =
          observed.addresses.contains(id) ? observed.addresses.at(id) : lookup(stored.plans, id).address;
      const Launch& launch = wanted[id] = make_launch(id, wish.settings, address);
      const Pod* pod = observed.pods.contains(id) ? &observed.pods.at(id) : nullptr;
      if (is_broker(id) && record.stopped_from != 0 && id >= record.stopped_from && pod == nullptr) continue;
      const Member& member = situation.members.emplace_back(assess(wish, id, pod, launch, stored, record));
      pass.survey.pods += member.process() + (member.ready() ? "r" : "") + (member.started() ? "s;" : ";");
      if (member.started() && !pod->terminating)
        pass.survey.targets.push_back({.id = id, .broker = member.broker});
    }
    std::erase_if(record.joined, [&](const auto& node) { return situation.member(node.first) == nullptr; });
    if (world.view_is_recent && world.view->pods == pass.survey.pods) situation.view = world.view.get();

    pass.verdict = next_step(situation, record);
    pass.survey.needs = pass.verdict.needs;
    if (record != stored.record) pass.writes.emplace_back([&stored, record] { stored.record = record; });
    write_plans(wish, observed, record, wanted, stored, pass);
    write_workloads(wish, record, stored, pass);
    return pass;
  }

 private:
  static Member assess(const Wish& wish, int id, const Pod* pod, const Launch& wanted, const Stored& stored,
                       Record& record) {
    Member member{.id = id,
                  .broker = is_broker(id),
                  .controller = wish.combined ? id < wish.controllers : !is_broker(id),
                  .pod = pod,
                  .waiting = wanted.waiting ? "no address" : ""};
    if (pod != nullptr) {
      const auto& report = pod->report ? *pod->report : lookup(stored.plans, id).report;
      const std::string signature = pod->template_digest + "/" + report.revision.settings;
      if (pod->ready) record.joined[id] = signature;
      member.proven = lookup(record.joined, id) == signature;
      if (pod->template_digest != std::to_string(wish.image) || (pod->report && report != wanted.report))
        member.outdated = "it is outdated";
    }
    member.joined = record.joined.contains(id);
    return member;
  }

  void write_plans(const Wish& wish, const Observed& observed, const Record& record,
                   const std::map<int, Launch>& wanted, Stored& stored, Pass& pass) const {
    const auto* restart = pass.verdict.step ? std::get_if<Restart>(&*pass.verdict.step) : nullptr;
    for (const int id : node_ids(spec_, record)) {
      const Pod& pod = lookup(observed.pods, id);
      const Launch& last = lookup(stored.plans, id);
      Launch plan = wanted.at(id);
      if ((record.joined.contains(id) || pod.report) && pod.report != plan.report &&
          (restart == nullptr || restart->id != id))
        plan = make_launch(id, last.settings, plan.address);
      plan.founder = record.joined.empty() && (wish.combined ? id < wish.controllers : !is_broker(id));
      if (plan.founder) plan.founding_pod = pod.uid;
      if (plan != last) pass.writes.emplace_back([&stored, id, plan] { stored.plans[id] = plan; });
    }
  }

  static void write_workloads(const Wish& wish, const Record& record, Stored& stored, Pass& pass) {
    for (const int first_id : {listeners::first_controller_id, 0}) {
      if (wish.combined && !is_broker(first_id)) continue;
      Workload* workload = &stored.workload(first_id);
      int available = -1;
      for (const auto& node : record.joined)
        available += is_broker(node.first) == is_broker(first_id) ? 1 : 0;
      if (workload->min_available != available)
        pass.writes.emplace_back([=] { workload->min_available = available; });
      const int brokers = record.stopped_from != 0 ? record.stopped_from : record.brokers;
      const Workload next{is_broker(first_id) ? brokers : record.controllers, std::to_string(wish.image),
                          available};
      if (workload->replicas != next.replicas || workload->pod_template != next.pod_template)
        pass.writes.emplace_back([=] { *workload = next; });
    }
    for (int id = 0; id < record.brokers; ++id) {
      if (!stored.services.contains(id))
        pass.writes.emplace_back([&stored, id] { stored.services.insert(id); });
    }
    for (const auto& plan : stored.plans) {
      const int id = plan.first;
      if (id < (is_broker(id) ? record.brokers : listeners::first_controller_id + record.controllers))
        continue;
      pass.writes.emplace_back([&stored, id] {
        stored.plans.erase(id);
        stored.services.erase(id);
      });
    }
  }

  listeners::Spec spec_;
};

}  // namespace

std::unique_ptr<Operator> stepping_operator() { return std::make_unique<SteppingOperator>(); }

}  // namespace herald::cluster::model

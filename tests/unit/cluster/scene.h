#pragma once

#include <gmock/gmock.h>

#include "cluster/identity.h"
#include "tests/unit/cluster/worlds.h"

namespace herald::cluster {

// A world that keeps what decide() writes, and whose pods the test moves by hand.
class Scene : public testing::Test {
 protected:
  void wish(const char* spec) { world.cluster = make_world(spec).cluster; }

  // Twice, as what the first pass makes is a fact for the second.
  void reconcile() {
    for (int pass = 0; pass < 2; ++pass) {
      decision = decide(world);
      for (const auto* stage : {&decision.foundations, &decision.secrets, &decision.objects}) {
        for (const Manifest& manifest : *stage) {
          if (manifest.kind != Kind::service || !exists(Kind::service, manifest.name()))
            store(world, manifest);
        }
      }
      for (const ObjectKey& key : decision.removals) world.objects.erase(key);
    }
  }

  std::string pod_name(int id) const { return listeners::pod_name(world.cluster->spec, id); }
  void put_pod(int id, const Pod& pod) { world.objects[{Kind::pod, pod_name(id)}] = make_object(pod); }
  void put_claim(int id, const Claim& claim) {
    world.objects[{Kind::claim, "data-" + pod_name(id)}] = make_object(claim);
  }
  void put_node(const std::string& name, const std::string& address) {
    world.nodes[name] =
        std::make_shared<listeners::NodeFacts>(listeners::NodeFacts{name, {{"InternalIP", address}}});
  }
  void assign(const std::string& service, const listeners::ServiceFacts& facts) {
    auto& object = world.objects.at({Kind::service, service});
    object = make_object(facts, *object);
  }

  // Gives a node a pod that is ready, on the plan that it is then to have.
  void start(int id, const std::string& node = "n") {
    put_claim(id, {"claim"});
    put_pod(id, {.uid = "pod", .node = node});
    reconcile();
    const Json& set = manifest(Kind::stateful_set, id < 9000 ? "events-broker" : "events-controller").body;
    const StringMap& files = world.secret_data(pod_name(id) + "-plan");
    put_pod(id, {.uid = "pod",
                 .node = node,
                 .template_digest =
                     text_at(set, "spec", "template", "metadata", "annotations", annotation::pod_template),
                 .report = listeners::Report{decision.plans.at(id).wanted.revision,
                                             listeners::internal_files_digest(files)},
                 .ready = true,
                 .running = true});
    reconcile();
  }

  bool exists(Kind kind, const std::string& name) const { return world.objects.contains({kind, name}); }
  const Manifest& manifest(Kind kind, const std::string& name) const {
    for (const Manifest& each : decision.objects) {
      if (each.kind == kind && each.name() == name) return each;
    }
    throw std::out_of_range(name);
  }
  listeners::Plan plan(int id) const {
    return *world.objects.at({Kind::config_map, pod_name(id) + "-plan"})->as<listeners::Plan>();
  }
  std::string outdated(int id) const {
    return std::ranges::find(decision.members, id, &Member::id)->outdated;
  }
  std::string condition(const std::string& type) const {
    const auto& conditions = decision.status.value().conditions;
    return std::ranges::find(conditions, type, &Condition::type)->message;
  }

  World world = make_world();
  Decision decision;
};

}  // namespace herald::cluster

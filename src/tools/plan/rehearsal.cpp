#include "tools/plan/rehearsal.h"

#include <fmt/core.h>

#include "cluster/identity.h"
#include "listeners/names.h"

namespace herald::plan {

using cluster::Kind;

// Objects, then the addresses that follow from them, then the plans, then what is made once those are there.
constexpr int passes_to_settle = 4;

std::string Rehearsal::stand_in(const std::string& owner, bool port) {
  // Ports count down from the highest, far from any range of node ports.
  const std::size_t count = stand_ins_.size();
  return stand_ins_
      .try_emplace({owner, port},
                   port ? std::to_string(65535 - count) : fmt::format("pending-{}.invalid", count))
      .first->second;
}

std::string Rehearsal::without_stand_ins(std::string text) const {
  for (const auto& [owner, value] : stand_ins_) {
    const std::string before = owner.second ? ":" : "";
    for (auto at = text.find(before + value); at != std::string::npos; at = text.find(before + value, at))
      text.replace(at + before.size(), value.size(), "<pending>");
  }
  return text;
}

// A Service that is there keeps what it was given, and one that waits for an address goes on waiting.
void Rehearsal::assign_service(Json& service) {
  const std::string name = name_of(service);
  const Json& live = cluster::lookup(snapshot_.services, name);
  const std::string type = text_at(service, "spec", "type");
  if (type == "NodePort" && !service["spec"]["ports"][0].contains("nodePort")) {
    const Json& ports = at(live, "spec", "ports");
    const int kept = ports.empty() ? 0 : value_at<int>(ports.front(), "nodePort");
    service["spec"]["ports"][0]["nodePort"] = kept != 0 ? kept : std::stoi(stand_in(name, true));
  }
  if (type != "LoadBalancer") return;
  const std::string asked = text_at(service, "spec", "loadBalancerIP");
  if (text_at(live, "spec", "type") == type &&
      (asked.empty() || asked == text_at(live, "spec", "loadBalancerIP"))) {
    service["status"] = at(live, "status");
  } else {
    service["status"]["loadBalancer"]["ingress"].push_back(
        asked.empty() ? Json{{"hostname", stand_in(name, false)}} : Json{{"ip", asked}});
  }
}

void Rehearsal::store(Kind kind, Json manifest) {
  const cluster::ObjectKey key{kind, name_of(manifest)};
  if (kind == Kind::service) assign_service(manifest);
  if (kind == Kind::tls_route || kind == Kind::tcp_route) {
    if (world_.objects.contains(key)) return;
    manifest["status"] =
        Json::parse(R"({"parents": [{"conditions": [{"type": "Accepted", "status": "True"}]}]})");
  }
  world_.objects[key] = std::make_shared<const cluster::Object>(cluster::read_object(kind, manifest));
}

void Rehearsal::add_pod(const std::string& name) {
  const std::string node = stand_in(name, false);
  world_.nodes[node] = std::make_shared<const listeners::NodeFacts>(listeners::NodeFacts{
      .name = node, .addresses = {{"ExternalIP", node}, {"InternalIP", node}, {"Hostname", node}}});
  store(Kind::pod, {{"metadata", {{"name", name}}}, {"spec", {{"nodeName", node}}}});
}

cluster::Decision Rehearsal::run() {
  for (int pass = 0; pass < passes_to_settle; ++pass) {
    const cluster::Decision decision = cluster::decide(world_);
    for (const auto* stage : {&decision.foundations, &decision.secrets, &decision.objects}) {
      for (const auto& manifest : *stage) store(manifest.kind, manifest.body);
    }
    for (const auto& key : decision.removals) world_.objects.erase(key);
    for (const auto& [id, plans] : decision.plans) {
      const std::string pod = listeners::pod_name(world_.cluster->spec, id);
      // One that is only between two pods keeps the addresses of its plan.
      if (!world_.objects.contains({Kind::pod, pod}) &&
          !snapshot_.world.objects.contains({Kind::config_map, listeners::plan_name(pod)}))
        add_pod(pod);
    }
  }
  return cluster::decide(world_);
}

cluster::Decision Rehearsal::finish() {
  const auto& spec = world_.cluster->spec;
  cluster::Record record = cluster::stored_record(world_).value();
  const auto all_plans = cluster::decide(world_).plans;
  for (const auto& [id, plans] : all_plans) {
    const std::string name = listeners::pod_name(spec, id);
    if (!snapshot_.world.objects.contains({Kind::config_map, listeners::plan_name(name)}))
      record.joined.try_emplace(id);
    const cluster::Pod* pod = world_.find<cluster::Pod>(Kind::pod, name);
    const Json running = {{listeners::report_annotation, listeners::write_report({plans.wanted.revision})}};
    store(Kind::pod, {{"metadata", {{"name", name}, {"annotations", running}}},
                      {"spec", {{"nodeName", pod == nullptr ? "" : pod->node}}}});
  }
  record.turn = {};
  record.stopped_from = 0;
  record.brokers = spec.brokers.replicas;
  record.controllers = spec.controllers.replicas;
  for (auto& [name, listener] : record.listeners) listener.published = true;

  const cluster::ObjectKey key{Kind::secret, cluster::identity_secret_name(spec)};
  cluster::Object secret = *world_.objects.at(key);
  secret.details = cluster::Object::Boxed<cluster::Secret>{
      std::make_shared<const cluster::Secret>(cluster::Secret{cluster::identity_secret_data(record)})};
  world_.objects[key] = std::make_shared<const cluster::Object>(secret);
  return run();
}

}  // namespace herald::plan

#include "cluster/credentials/keyring.h"
#include "cluster/identity.h"
#include "listeners/settings.h"
#include "tests/unit/cluster/model_operator.h"
#include "tests/unit/cluster/worlds.h"

namespace herald::cluster::model {
namespace {

constexpr const char* settings_key = "model.settings";

Json spec_for(const Wish& wish) {
  Json spec = Json::parse(R"({"networkPolicy": false,
    "listeners": [{"name": "public", "type": "loadBalancer", "port": 9094, "insecure": true}]})");
  if (wish.settings % 3 == 1)
    spec["listeners"].push_back({{"name", "apps"}, {"type", "internal"}, {"port", 9092}});
  spec["image"] = "kafka:" + std::to_string(wish.image);
  spec["config"][settings_key] = wish.settings;
  spec["brokers"]["replicas"] = wish.brokers;
  spec["controllers"] = {{"replicas", wish.controllers}, {"combined", wish.combined}};
  return spec;
}

class DecidingOperator : public Operator {
 public:
  Pass pass(const Wish& wish, const Observed& observed, World world, Stored& stored) override {
    follow(wish);
    world.installation = world_.installation;
    world.cluster = std::make_shared<KafkaCluster>(cluster_);
    world.objects = world_.objects;
    observe(observed, stored, world);
    Decision decision = decide(world);
    promise(decision.survey.has_value(), "the cluster is held");

    Pass pass{.verdict = decision.verdict,
              .survey = *decision.survey,
              .survey_is_due = decision.survey_is_due,
              .patience = decision.patience};
    for (auto* stage : {&decision.foundations, &decision.secrets, &decision.objects}) {
      for (Manifest& manifest : *stage) {
        if (lookup(bodies_, {manifest.kind, manifest.name()}) == manifest.body) continue;
        pass.writes.emplace_back(
            [this, &stored, manifest = std::move(manifest)] { write(manifest, stored); });
      }
    }
    for (const ObjectKey& key : decision.removals)
      pass.writes.emplace_back([this, &stored, key] { remove(key, stored); });
    pass.reports_done = false;
    if (!decision.status) return pass;
    const auto& conditions = decision.status->conditions;
    pass.reports_done = conditions.at(0).holds == true && conditions.at(1).holds == false;
    const std::string status = dump(finish_status(*decision.status, cluster_, {}, world.now));
    if (status != cluster_.status_json)
      pass.writes.emplace_back([this, status] { cluster_.status_json = status; });
    return pass;
  }

 private:
  void follow(const Wish& wish) {
    if (std::exchange(wish_, wish) == wish) return;
    KafkaCluster next = make_cluster(spec_for(wish));
    next.generation = cluster_.generation + 1;
    next.status_json = cluster_.status_json;
    if (wish.rotation != 0) next.rotation_request = std::to_string(wish.rotation);
    cluster_ = std::move(next);
  }

  void observe(const Observed& observed, const Stored& stored, World& world) const {
    const auto& spec = cluster_.spec;
    world.nodes["node"] = std::make_shared<listeners::NodeFacts>(listeners::NodeFacts{.name = "node"});
    for (const auto& [id, pod] : observed.pods)
      world.objects[{Kind::pod, listeners::pod_name(spec, id)}] = make_object(pod);
    for (const auto& [id, claim] : observed.claims)
      world.objects[{Kind::claim, claim_name(spec, id)}] = make_object(Claim{std::to_string(claim)});
    const auto assign = [&](const std::string& service, const std::string& address) {
      const auto found = world.objects.find({Kind::service, "events-public-" + service});
      if (found != world.objects.end())
        found->second = make_object(listeners::ServiceFacts{.balancer_names = {address}}, *found->second);
    };
    for (const auto& [id, address] : observed.addresses) assign(std::to_string(id), address);
    if (!stored.services.empty()) assign("bootstrap", "kafka.example.com");
  }

  void write(const Manifest& manifest, Stored& stored) {
    const std::string name = manifest.name();
    bodies_[{manifest.kind, name}] = manifest.body;
    store(world_, manifest);
    const Json& spec = at(manifest.body, "spec");
    Workload& workload = name == "events-broker" ? stored.brokers : stored.controllers;
    if (manifest.kind == Kind::stateful_set) {
      workload.replicas = spec.at("replicas");
      workload.pod_template = text_at(spec, "template", "metadata", "annotations", annotation::pod_template);
    } else if (manifest.kind == Kind::disruption_budget) {
      workload.min_available = spec.at("minAvailable");
    } else if (const auto id = text_at(manifest.body, "metadata", "labels", label::broker); !id.empty()) {
      stored.services.insert(std::stoi(id));
    } else if (name == "events-identity") {
      stored.record = *stored_record(world_);
    } else if (const auto* plan = world_.find<listeners::Plan>(Kind::config_map, name)) {
      stored.plans[plan->node_id] = launch_of(*plan, world_.secret_data(name));
    }
  }

  void remove(const ObjectKey& key, Stored& stored) {
    const std::string id = text_at(bodies_.at(key), "metadata", "labels", label::broker);
    if (!id.empty()) stored.services.erase(std::stoi(id));
    if (const auto* plan = world_.find<listeners::Plan>(key.first, key.second))
      stored.plans.erase(plan->node_id);
    bodies_.erase(key);
    world_.objects.erase(key);
  }

  static Launch launch_of(const listeners::Plan& plan, const StringMap& files) {
    Launch launch{.settings = std::stoi(plan.settings.at(settings_key)),
                  .address = lookup(plan.addresses, "public").endpoint.host,
                  .waiting = !plan.waiting.empty() || files.empty(),
                  .founder = !plan.initial_controllers.empty(),
                  .founding_pod = plan.founding_pod_uid,
                  .report = {plan.revision, listeners::internal_files_digest(files),
                             listeners::listener_files_digest(files)},
                  .certificate = split_pem(lookup(files, listeners::internal_keystore)).certificate,
                  .trusted = lookup(files, listeners::internal_truststore)};
    for (const auto& [name, address] : plan.addresses)
      launch.advertised[listeners::kafka_listener_name(name)] = to_string(address.endpoint);
    return launch;
  }

  World world_ = make_world();  // what is stored
  std::map<ObjectKey, Json> bodies_;
  KafkaCluster cluster_ = *world_.cluster;
  std::optional<Wish> wish_;
};

}  // namespace

std::unique_ptr<Operator> deciding_operator() { return std::make_unique<DecidingOperator>(); }

}  // namespace herald::cluster::model

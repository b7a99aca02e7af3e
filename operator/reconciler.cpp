#include "operator/reconciler.h"

#include <spdlog/spdlog.h>

#include "listeners/names.h"

namespace herald::controller {

using namespace std::chrono_literals;

Reconciler::Reconciler(const kube::Client& client, cluster::Installation installation, Caches& caches,
                       kube::WorkQueue& queue, Metrics& metrics)
    : client_(client),
      installation_(std::move(installation)),
      caches_(caches),
      queue_(queue),
      metrics_(metrics),
      events_(client, "kafka.herald.dev/operator") {}

void Reconciler::work() {
  while (const auto key = queue_.take()) {
    const auto began = std::chrono::steady_clock::now();
    bool succeeded = false;
    try {
      succeeded = pass(*key);
    } catch (const std::exception& error) {
      spdlog::error("{}: {}", *key, error.what());
    }
    metrics_.count_pass(*key, std::chrono::steady_clock::now() - began, !succeeded);
    if (succeeded) {
      queue_.forget(*key);
    } else {
      queue_.retry(*key);
    }
    queue_.done(*key);
  }
}

Reconciler::Memory& Reconciler::memory_of(const std::string& key, const std::string& uid) {
  const std::lock_guard lock(mutex_);
  Memory& memory = memories_[key];
  if (memory.uid != uid)
    memory = {.uid = uid, .kafka = std::make_shared<KafkaLink>([this, key] { queue_.add(key); })};
  return memory;
}

void Reconciler::forget(const std::string& key) {
  caches_.forget(key);
  metrics_.forget(key);
  const std::lock_guard lock(mutex_);
  memories_.erase(key);
}

bool Reconciler::pass(const std::string& key) {
  cluster::World world{.installation = installation_,
                       .now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()),
                       .cluster = caches_.cluster(key)};
  if (!world.cluster || world.cluster->terminating) {
    forget(key);
    return true;
  }
  if (!caches_.fill(key, world)) return true;
  Memory& memory = memory_of(key, world.cluster->uid);
  KafkaLink& kafka = *memory.kafka;
  kafka.inform(world);
  cluster::Decision decision = cluster::decide(world);

  Writer writer(client_, caches_, world, memory.writes);
  if (decision.survey && writer.apply(decision.foundations, true)) {
    if (world.done) kafka.acknowledge();
    writer.apply(decision.secrets);
    writer.apply(decision.objects);
    writer.remove(decision.removals);
    writer.grow_claims(decision.claim_sizes);
    // A pod that is replaced before its new template, plan and files are stored would come back the same.
    using cluster::Kind;
    if (writer.failed(Kind::stateful_set) || writer.failed(Kind::config_map) || writer.failed(Kind::secret)) {
      if (decision.verdict.step && std::holds_alternative<cluster::Restart>(*decision.verdict.step))
        decision.verdict.step.reset();
    }
    take_step(*world.cluster, decision, kafka);
    queue_.add_after(key, kafka.until_due(decision.patience));
  }
  if (writer.created() && !writer.failed()) {
    // The new objects outdate this status already, and no write costs the API server more than it does.
    queue_.add(key);
  } else {
    report(key, world, decision, writer);
  }
  return !writer.failed();
}

void Reconciler::take_step(const cluster::KafkaCluster& cluster, cluster::Decision& decision,
                           KafkaLink& kafka) {
  auto& step = decision.verdict.step;
  if (const auto* eviction = step ? std::get_if<cluster::Restart>(&*step) : nullptr) {
    restart(cluster, *eviction, kafka);
    step.reset();
  }
  if (step) {
    const auto on_done = [this, spec = cluster.spec, uid = cluster.uid, text = describe(*step)] {
      announce(spec, uid, text);
    };
    kafka.start(step, std::move(*decision.survey), on_done);
  } else if (decision.survey_is_due || kafka.until_due(decision.patience) <= 0s) {
    kafka.start(std::nullopt, std::move(*decision.survey));
  }
}

void Reconciler::restart(const cluster::KafkaCluster& cluster, const cluster::Restart& step,
                         KafkaLink& kafka) {
  const auto& spec = cluster.spec;
  kafka.spend_view();
  const std::string pod = listeners::pod_name(spec, step.id);
  const auto eviction = client_.evict(spec.namespace_name, pod, step.pod_uid);
  if (eviction.outcome == kube::Eviction::Outcome::refused) kafka.note_failure(step, eviction.message, 1s);
  if (eviction.outcome != kube::Eviction::Outcome::evicted) return;
  // The next step must not count on this node, however late the watch is.
  if (const auto evicted = client_.get(kube::resources::pods, spec.namespace_name, pod))
    caches_.put(cluster::Kind::pod, *evicted);
  // The pod's UID keeps this Event apart from that of an earlier restart for the same reason.
  cluster::StepText text = describe(cluster::Step(step));
  text.message += " (pod " + step.pod_uid.substr(0, 8) + ")";
  announce(spec, cluster.uid, text);
  if (!step.warning.empty())
    announce(spec, cluster.uid, {"UnsafeRestart", text.message + "; " + step.warning}, true);
}

void Reconciler::report(const std::string& key, const cluster::World& world, cluster::Decision& decision,
                        const Writer& writer) {
  if (!decision.status) return;
  const cluster::KafkaCluster& cluster = *world.cluster;
  const Json status =
      cluster::finish_status(std::move(*decision.status), cluster, writer.refusals(), world.now);
  metrics_.observe(key, status, decision);
  if (dump(status) == cluster.status_json) return;

  const Json metadata = {
      {"name", cluster.spec.name}, {"namespace", cluster.spec.namespace_name}, {"uid", cluster.uid}};
  const Json body = {{"apiVersion", cluster::kafka_cluster_api_version},
                     {"kind", "KafkaCluster"},
                     {"metadata", metadata},
                     {"status", status}};
  caches_.put_cluster(client_.apply(cluster::kafka_clusters, body, {.subresource = "status"}));
  for (const Json& condition : status["conditions"]) {
    const std::string type = text_at(condition, "type");
    const bool fault = type == "Progressing" ? decision.verdict.blocked
                                             : type != "Ready" && text_at(condition, "status") == "False";
    if (fault)
      announce(cluster.spec, cluster.uid, {text_at(condition, "reason"), text_at(condition, "message")},
               true);
  }
}

void Reconciler::announce(const listeners::Spec& spec, const std::string& uid, const cluster::StepText& text,
                          bool warning) {
  spdlog::log(warning ? spdlog::level::warn : spdlog::level::info, "{}/{}: {}", spec.namespace_name,
              spec.name, text.message);
  events_.record({{cluster::kafka_cluster_api_version, "KafkaCluster", spec.namespace_name, spec.name, uid},
                  warning,
                  text.reason,
                  text.message});
}

}  // namespace herald::controller

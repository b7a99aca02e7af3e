#include "operator/metrics.h"

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <mutex>

namespace herald::controller {
namespace {

enum Family : std::size_t { ready, mismatch, unreachable, pending, blocked, expiry, errors, latency };

std::vector<prometheus::MetricFamily> empty_families() {
  using prometheus::MetricType;
  return {
      {"herald_cluster_ready", "1 if Kafka reports the wanted addresses", MetricType::Gauge},
      {"herald_address_mismatch", "Brokers that advertise another address than is wanted", MetricType::Gauge},
      {"herald_address_unreachable", "Advertised addresses that the operator cannot reach",
       MetricType::Gauge},
      {"herald_listener_pending", "1 if an address of the listener does not exist yet", MetricType::Gauge},
      {"herald_roll_blocked", "1 if a restart or a drain is held up", MetricType::Gauge},
      {"herald_certificate_expiry_timestamp_seconds", "When a certificate or an authority ends",
       MetricType::Gauge},
      {"herald_reconcile_errors_total", "Passes that failed", MetricType::Counter},
      {"herald_reconcile_seconds", "How long a pass takes", MetricType::Histogram}};
}

struct Sample {
  Family family;
  double value = 0;
  prometheus::ClientMetric::Label label;
};

void sample_listener(const Json& listener, std::vector<Sample>& samples) {
  const prometheus::ClientMetric::Label label{"listener", text_at(listener, "name")};
  const Json& brokers = at(listener, "brokers");
  const auto count = [&brokers](const char* field, const Json& value) {
    return static_cast<double>(std::count_if(brokers.begin(), brokers.end(),
                                             [&](const Json& broker) { return at(broker, field) == value; }));
  };
  samples.push_back({mismatch, count("state", "RestartRequired"), label});
  samples.push_back({unreachable, count("reachable", false), label});
  samples.push_back(
      {pending, count("address", nullptr) > 0 || !listener.contains("bootstrapServers") ? 1.0 : 0.0, label});
}

}  // namespace

struct Metrics::State {
  struct Cluster {
    std::vector<Sample> samples;
    double errors = 0;
  };
  std::mutex mutex;
  std::map<std::string, Cluster> clusters;
  prometheus::Histogram latency{{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10}};
};

Metrics::Metrics() : state_(std::make_unique<State>()) {}
Metrics::~Metrics() = default;

void Metrics::observe(const std::string& key, const Json& status, const cluster::Decision& decision) {
  std::vector<Sample> samples;
  for (const Json& condition : at(status, "conditions")) {
    if (text_at(condition, "type") == "Ready")
      samples.push_back({ready, text_at(condition, "status") == "True" ? 1.0 : 0.0});
  }
  for (const Json& listener : at(status, "listeners")) sample_listener(listener, samples);
  for (const auto& [name, moment] : decision.expiries) {
    samples.push_back(
        {expiry, static_cast<double>(moment.time_since_epoch().count()), {"certificate", name}});
  }
  const std::lock_guard lock(state_->mutex);
  auto& stored = state_->clusters[key].samples;
  // Between two surveys the last verdict stands.
  const auto last = std::ranges::find(stored, blocked, &Sample::family);
  const bool still_blocked = decision.verdict.survey && last != stored.end() && last->value != 0;
  samples.push_back({blocked, decision.verdict.blocked || still_blocked ? 1.0 : 0.0});
  stored = std::move(samples);
}

void Metrics::count_pass(const std::string& key, std::chrono::duration<double> took, bool failed) {
  const std::lock_guard lock(state_->mutex);
  state_->latency.Observe(took.count());
  if (failed) ++state_->clusters[key].errors;
}

void Metrics::forget(const std::string& key) {
  const std::lock_guard lock(state_->mutex);
  state_->clusters.erase(key);
}

std::string Metrics::text() const {
  auto families = empty_families();
  const std::lock_guard lock(state_->mutex);
  for (const auto& [key, cluster] : state_->clusters) {
    const auto slash = key.find('/');
    const std::vector<prometheus::ClientMetric::Label> labels{{"namespace", key.substr(0, slash)},
                                                              {"cluster", key.substr(slash + 1)}};
    for (const Sample& sample : cluster.samples) {
      auto& metric = families[sample.family].metric.emplace_back(
          prometheus::ClientMetric{.label = labels, .gauge = {sample.value}});
      if (!sample.label.name.empty()) metric.label.push_back(sample.label);
    }
    families[errors].metric.push_back({.label = labels, .counter = {cluster.errors}});
  }
  families[latency].metric.push_back(state_->latency.Collect());
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace herald::controller

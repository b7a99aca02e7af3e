#include "tools/status/status.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "cluster/objects.h"
#include "kube/cache.h"
#include "kube/work_queue.h"
#include "tools/status/report.h"

namespace herald::status {
namespace {

Json fetch_cluster(const kube::Client& client, const std::string& name) {
  if (auto found = client.get(cluster::kafka_clusters, client.default_namespace(), name)) return *found;
  std::vector<std::string> names;
  client.list(cluster::kafka_clusters, {client.default_namespace()},
              [&names](const Json& other) { names.push_back(name_of(other)); });
  throw Error({"KafkaCluster/" + name, "there is none in namespace " + client.default_namespace(),
               names.empty() ? "choose the namespace with -n" : "it has " + joined(names, ", ")});
}

void watch_cluster(const kube::Client& client, const Options& options) {
  const bool json = options.format == "json";
  kube::WorkQueue news;
  const kube::Cache<std::string> reports(
      client, {.resource = cluster::kafka_clusters,
               .query = kube::by_name(client.default_namespace(), options.name),
               .slim = [json](const Json& cluster) { return json ? as_json(cluster, -1) : as_text(cluster); },
               .on_change = [&](const auto*, const auto*) { news.add(options.name); },
               .on_state = [&] { news.add(options.name); }});
  std::string shown;
  for (; news.take(); news.done(options.name)) {
    if (const auto error = reports.error()) fmt::print(stderr, "herald: {}; trying again\n", error->what());
    if (!reports.synced()) continue;
    const auto report = reports.get(client.default_namespace(), options.name);
    if (!report) break;
    if (std::exchange(shown, *report) == *report) continue;
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    fmt::print("{}", json ? shown : fmt::format("--- {}\n{}\n", cluster::format_time(now), shown));
    std::fflush(stdout);
  }
  fmt::print(stderr, "herald: KafkaCluster/{} was deleted\n", options.name);
}

}  // namespace

bool run(const Options& options) {
  const kube::Client client(kube::load_config(options.kube));
  const Json cluster = fetch_cluster(client, options.name);
  if (options.watch) {
    watch_cluster(client, options);
    return false;
  }
  fmt::print("{}", options.format == "json" ? as_json(cluster, 2) : as_text(cluster));
  return is_healthy(cluster);
}

}  // namespace herald::status

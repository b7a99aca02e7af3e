#include "tools/plan/plan.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/manifests.h"
#include "base/strings.h"
#include "listeners/schema.h"
#include "tools/plan/output.h"

namespace herald::plan {
namespace {

Json choose_cluster(const std::vector<Json>& objects, const Options& options) {
  std::vector<Json> chosen;
  Strings names;
  for (const Json& object : objects) {
    if (object["kind"] != "KafkaCluster") continue;
    names.push_back(dump(at(object, "metadata", "name")));
    if (options.name.empty() || at(object, "metadata", "name") == options.name) chosen.push_back(object);
  }
  if (chosen.size() == 1) return chosen.front();
  if (names.empty())
    throw Error({options.path, "it has no KafkaCluster", "give the file that you would apply"});
  throw Error({options.path, "it has these KafkaClusters: " + joined(names, ", "), "name one of them"});
}

// Applying the file would store them too.
void take_secrets(const std::vector<Json>& objects, cluster::World& world) {
  for (Json secret : objects) {
    const std::string home = text_at(secret, "metadata", "namespace");
    if (secret["kind"] != "Secret" || !(home.empty() || home == world.cluster->spec.namespace_name)) continue;
    for (const auto& [key, value] : value_at<listeners::StringMap>(secret, "stringData"))
      secret["data"][key] = base64_encode(value);
    world.named[{cluster::Kind::secret, name_of(secret)}] =
        std::make_shared<const cluster::Object>(cluster::read_object(cluster::Kind::secret, secret));
  }
}

// The operator found it in its own pod, and it shows in every plan.
void take_cluster_domain(cluster::World& world) {
  const std::string before = "." + world.cluster->spec.namespace_name + ".svc.";
  for (const auto& [key, object] : world.objects) {
    const auto* plan = object->as<listeners::Plan>();
    const auto at = plan == nullptr ? std::string::npos : plan->host.find(before);
    if (at != std::string::npos) world.installation.cluster_domain = plan->host.substr(at + before.size());
  }
}

Forecast forecast_file(const Options& options) {
  const std::vector<Json> objects = load_manifests(options.path);
  Json manifest = choose_cluster(objects, options);
  if (auto problems = listeners::check_manifest(manifest); !problems.empty())
    return {.cluster = options.path, .problems = std::move(problems)};

  const kube::Client client(kube::load_config(options.kube));
  const std::string name = name_of(manifest);
  std::string home = text_at(manifest, "metadata", "namespace");
  if (home.empty()) home = client.default_namespace();
  if (!options.kube.namespace_name.empty() && options.kube.namespace_name != home)
    throw Error(
        {"--namespace", "the file puts the cluster in namespace " + home, "leave out one of the two"});
  manifest["metadata"]["namespace"] = home;
  manifest["metadata"].erase("resourceVersion");

  const Json live = client.get(cluster::kafka_clusters, home, name).value_or(Json());
  Json wanted;
  try {
    wanted = try_apply(client, manifest, live);
  } catch (const kube::ApiError& error) {
    if (error.code() != 422) throw;
    return {.cluster = home + "/" + name, .problems = {{.cause = error.message()}}};
  }
  Snapshot snapshot = read_snapshot(client, wanted, live);
  take_secrets(objects, snapshot.world);
  take_cluster_domain(snapshot.world);
  return forecast(snapshot, live);
}

}  // namespace

bool run(const Options& options) {
  const Forecast result = forecast_file(options);
  fmt::print("{}", options.format == "json" ? as_json(result) : as_text(result));
  return result.problems.empty();
}

}  // namespace herald::plan

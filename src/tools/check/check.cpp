#include "tools/check/check.h"

#include <fmt/core.h>

#include <thread>

#include "cluster/kinds.h"

namespace herald::check {
namespace {

// A server that does not answer is no finding about Herald.
Finding refused(const kube::ApiError& error) {
  if (error.code() == 0) throw error;
  return {false, error.what()};
}

}  // namespace

Finding check_leader(const kube::Client& client, std::chrono::seconds patience) try {
  const std::string& namespace_name = client.default_namespace();
  const auto read = [&] {
    return client.get(kube::resources::leases, namespace_name, "herald").value_or(Json());
  };
  const auto deadline = std::chrono::steady_clock::now() + patience;
  // The holder's clock may differ from ours, so only a renewal shows that it lives.
  const Json first = read();
  std::string holder;
  do {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    const Json lease = read();
    holder = text_at(lease, "spec", "holderIdentity");
    if (!holder.empty() && at(lease, "spec", "renewTime") != at(first, "spec", "renewTime"))
      return {true, "the operator is running: " + holder + " leads"};
  } while (std::chrono::steady_clock::now() < deadline);
  return {false, describe(Problem{
                     fmt::format("Lease/herald in namespace {}", namespace_name),
                     holder.empty() ? "nobody holds it"
                                    : fmt::format("{} has not renewed it for {} s", holder, patience.count()),
                     fmt::format("see `kubectl logs -n {} deployment/herald`", namespace_name)})};
} catch (const kube::ApiError& error) {
  return refused(error);
}

Finding check_listing(const kube::Client& client, const std::string& namespace_name) try {
  int count = 0;
  client.list(cluster::kafka_clusters, {namespace_name}, [&count](const Json&) { ++count; });
  return {true,
          fmt::format("KafkaClusters in {}: {}",
                      namespace_name.empty() ? "all namespaces" : "namespace " + namespace_name, count)};
} catch (const kube::ApiError& error) {
  return refused(error);
}

}  // namespace herald::check

#include "operator/operator.h"

#include <spdlog/spdlog.h>

#include <mutex>
#include <sstream>
#include <thread>

#include "base/endpoint.h"
#include "base/files.h"
#include "base/signals.h"
#include "kube/leader.h"
#include "operator/reconciler.h"

namespace herald::controller {
namespace {

// Passes wait only for the API server. Kafka is asked on other threads.
constexpr int worker_count = 4;

cluster::Installation describe_installation(const Options& options, const kube::Client& client) {
  cluster::Installation installation{options.sidecar_image, options.kafka_image, options.cluster_domain,
                                     client.default_namespace()};
  if (installation.cluster_domain.empty())
    installation.cluster_domain = find_cluster_domain(read_file("/etc/resolv.conf"));
  if (installation.cluster_domain.empty()) {
    throw Error({"/etc/resolv.conf", "its search path does not show the cluster's domain",
                 "set the chart's value clusterDomain, or --cluster-domain"});
  }
  return installation;
}

}  // namespace

std::string find_cluster_domain(const std::string& resolver_config) {
  std::istringstream lines(resolver_config);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("search")) continue;
    std::istringstream words(line);
    // The kubelet writes: search <namespace>.svc.<domain> svc.<domain> <domain> ...
    std::string keyword, own_namespace, services;
    words >> keyword >> own_namespace >> services;
    if (services.ends_with('.')) services.pop_back();
    return services.starts_with("svc.") ? services.substr(4) : "";
  }
  return "";
}

void run(const Options& options) {
  kube::conserve_memory();
  hold_end_signals();
  const kube::Client client(kube::load_config(options.kube));
  const auto installation = describe_installation(options, client);
  kube::WorkQueue queue;
  Caches caches(client, options.namespaces, queue);
  Metrics metrics;
  Reconciler reconciler(client, installation, caches, queue, metrics);

  const auto readiness = [&caches] {
    const std::string trouble = caches.trouble();
    return HttpReply{.status = trouble.empty() ? 200 : 503, .body = trouble};
  };
  const HttpEndpoint endpoint(
      {.port = options.port},
      {{"/healthz", [] { return HttpReply{}; }},
       {"/readyz", readiness},
       {"/metrics", [&metrics] { return HttpReply{200, "text/plain; version=0.0.4", metrics.text()}; }}});
  // One that cannot see the clusters must not keep the Lease from one that can.
  std::atomic<bool> ending = false;
  std::thread([&] {
    await_end_signal();
    ending = true;
    ending.notify_all();
  }).detach();
  for (int waited = 1; !caches.trouble().empty(); ++waited) {
    if (ending) std::_Exit(0);
    if (waited % 500 == 0) spdlog::warn("not started: {}", caches.trouble());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }

  spdlog::info("cluster domain {}; waiting for the Lease", installation.cluster_domain);
  {
    std::mutex starting;
    std::vector<std::jthread> workers;
    const auto start_workers = [&] {
      spdlog::info("leading");
      const std::lock_guard lock(starting);
      while (workers.size() < worker_count) workers.emplace_back([&reconciler] { reconciler.work(); });
    };
    const auto give_up = [] {
      spdlog::error("lost the Lease");
      std::_Exit(1);
    };
    const kube::LeaderElection election(client, {.namespace_name = client.default_namespace(),
                                                 .name = "herald",
                                                 .on_elected = start_workers,
                                                 .on_lost = give_up});
    ending.wait(false);
    queue.shut_down();
    const std::lock_guard lock(starting);
    workers.clear();
  }
  // A survey may be waiting for a Kafka that hangs, and nothing depends on its end.
  std::_Exit(0);
}

}  // namespace herald::controller

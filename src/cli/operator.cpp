#include "operator/operator.h"

#include "cli/command.h"
#include "cli/kube_options.h"
#include "cli/log_options.h"

namespace herald::cli {

const Command operator_command(
    "operator", "Keep every KafkaCluster right; runs in the cluster", [](CLI::App& app) -> Command::Run {
      auto options = std::make_shared<controller::Options>();
      app.add_option("--sidecar-image", options->sidecar_image, "Herald's own image")->required();
      app.add_option("--kafka-image", options->kafka_image, "For new clusters that name none")->required();
      app.add_option("--cluster-domain", options->cluster_domain,
                     "By default, the one in the DNS search path");
      app.add_option("--watch-namespace", options->namespaces, "May be repeated; by default all");
      app.add_option("--port", options->port, "For /healthz, /readyz and /metrics")->capture_default_str();
      add_kube_options(app, options->kube);
      add_log_options(app);
      return [options]() -> int { controller::run(*options); };
    });

}  // namespace herald::cli

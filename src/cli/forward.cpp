#include "tools/forward/forward.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/kube_options.h"

namespace herald::cli {
namespace {

Command::Run declare_forward(CLI::App& app) {
  auto options = std::make_shared<forward::Options>();
  auto output = std::make_shared<std::string>("text");
  auto* target = app.add_option("target", options->target, "A KafkaCluster; with --ssh, HOST:PORT[,...]");
  auto* ssh = app.add_option("--ssh", options->ssh, "[USER@]HOST: go through this bastion");
  auto* service =
      app.add_option("--service", options->service, "NAMESPACE/NAME:PORT: any Kafka behind a Service")
          ->excludes(target, ssh);
  app.add_option("--listener", options->listener,
                 "The KafkaCluster's listener; by default localhost, else internal")
      ->excludes(ssh, service);
  app.add_option("--port", options->port, "The bootstrap port, with the brokers after it; by default any");
  app.add_option("--config", options->config,
                 "The client's properties file, in Java's or librdkafka's spelling");
  app.add_flag("--lend-certificate", options->lend_certificate,
               "Use the client certificate in --config for every local process that connects");
  app.add_option("--timeout", options->timeout_seconds,
                 "Seconds to allow for reaching a broker; 10 by default")
      ->check(CLI::Range(0.1, 3600.0));
  app.add_option("-o,--output", *output, "text or json")->check(CLI::IsMember({"text", "json"}));
  add_kube_options(app, options->kube);
  return [=]() -> int {
    const bool ran = forward::run(*options, [=](const forward::Summary& summary) {
      fmt::print("{}", *output == "json" ? forward::json_summary(summary) : forward::text_summary(summary));
      std::fflush(stdout);
    });
    std::quick_exit(ran ? fine : could_not_run);
  };
}

const Command forward_command("forward", "Put every broker of a Kafka cluster on localhost", declare_forward);

}  // namespace
}  // namespace herald::cli

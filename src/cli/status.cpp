#include "tools/status/status.h"

#include "cli/command.h"
#include "cli/kube_options.h"

namespace herald::cli {

const Command status_command(
    "status", "Show each broker's wanted and advertised addresses, and what is being waited for",
    [](CLI::App& app) -> Command::Run {
      auto options = std::make_shared<status::Options>();
      app.add_option("name", options->name, "The KafkaCluster")->required();
      app.add_flag("-w,--watch", options->watch, "Print it again at every change");
      app.add_option("-o,--output", options->format, "The format")
          ->check(CLI::IsMember({"text", "json"}))
          ->capture_default_str();
      add_kube_options(app, options->kube);
      return [options] { return status::run(*options) ? fine : fault_found; };
    });

}  // namespace herald::cli

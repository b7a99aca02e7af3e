#include "sidecar/sidecar.h"

#include "cli/command.h"
#include "cli/kube_options.h"
#include "cli/log_options.h"

namespace herald::cli {

const Command sidecar_command(
    "sidecar", "Render one Kafka node's settings; runs in its pod", [](CLI::App& app) -> Command::Run {
      auto options = std::make_shared<sidecar::Options>();
      app.add_option("--pod", options->pod.name, "The pod's name")->envname("POD_NAME")->required();
      app.add_option("--pod-uid", options->pod.uid, "The pod's UID")->envname("POD_UID")->required();
      app.add_option("--node", options->pod.node, "The node that the pod is on")
          ->envname("NODE_NAME")
          ->required();
      app.add_option("--directory", options->directory, "Where to write the files")->capture_default_str();
      app.add_option("--port", options->port, "For /readyz")->capture_default_str();
      app.add_flag("--merge", options->merge, "Add the listeners to the settings that Kafka already has");
      add_kube_options(app, options->kube);
      add_log_options(app);
      return [options]() -> int { sidecar::run(*options); };
    });

}  // namespace herald::cli

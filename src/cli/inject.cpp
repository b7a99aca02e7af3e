#include "tools/inject/inject.h"

#include <fmt/core.h>

#include "base/manifests.h"
#include "cli/command.h"

namespace herald::cli {
namespace {

int run_inject(const std::string& path, const inject::Options& options) {
  std::vector<Json> objects = load_manifests(path);
  for (const auto& warning : inject::edit(objects, options)) fmt::print(stderr, "warning: {}\n", warning);
  for (const Json& object : objects) fmt::print("---\n{}", to_yaml(object));
  return fine;
}

}  // namespace

const Command inject_command(
    "inject", "Print a manifest with the sidecar added to your own StatefulSet",
    [](CLI::App& app) -> Command::Run {
      auto options = std::make_shared<inject::Options>();
      auto path = std::make_shared<std::string>();
      app.add_option("name", options->stateful_set, "Which StatefulSet, where the file holds several");
      app.add_option("-f,--filename", *path, "The manifest; - is standard input")->required();
      app.add_option("--image", options->image, "Herald's image, the same as the operator's");
      app.add_option("--cluster", options->cluster,
                     "The KafkaCluster; by default the one in the file, else the StatefulSet's name");
      app.add_option("--container", options->container, "The container that runs Kafka");
      app.add_flag("--keep-command", options->keep_command, "Your own script calls `bash /herald/start`");
      app.add_flag("--remove", options->remove, "Take the sidecar out again");
      return [options, path] { return run_inject(*path, *options); };
    });

}  // namespace herald::cli

#include "tools/plan/plan.h"

#include "cli/command.h"
#include "cli/kube_options.h"

namespace herald::cli {

const Command plan_command("plan", "Show what applying a KafkaCluster would create, remove and restart",
                           [](CLI::App& app) -> Command::Run {
                             auto options = std::make_shared<plan::Options>();
                             app.add_option("name", options->name,
                                            "Which KafkaCluster, where the file holds several");
                             app.add_option("-f,--filename", options->path,
                                            "The file that you would apply; - is standard input")
                                 ->required();
                             app.add_option("-o,--output", options->format, "The format")
                                 ->check(CLI::IsMember({"text", "json"}))
                                 ->capture_default_str();
                             add_kube_options(app, options->kube);
                             return [options] { return plan::run(*options) ? fine : fault_found; };
                           });

}  // namespace herald::cli

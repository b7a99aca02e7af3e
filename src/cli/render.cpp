#include "tools/render/render.h"

#include <fmt/core.h>

#include <memory>

#include "base/files.h"
#include "base/strings.h"
#include "cli/command.h"
#include "tools/render/inputs.h"
#include "tools/render/machines.h"
#include "tools/render/output.h"

namespace herald::cli {
namespace {

struct RenderOptions {
  std::vector<std::string> paths;
  render::Selection selection;
  render::Machines machines;
  std::optional<int> node_id;
  std::string format = "properties";
};

int run_render(const RenderOptions& options) {
  std::vector<render::File> files;
  files.reserve(options.paths.size());
  for (const std::string& path : options.paths)
    files.push_back({path == "-" ? "<stdin>" : path, read_file(path)});

  const bool on_machines = !options.machines.brokers.empty();
  const auto inputs = render::read_inputs(files, options.selection, [&](const listeners::Spec& spec) {
    return on_machines ? render::check_for_machines(spec, options.machines) : std::vector<Problem>{};
  });
  if (!inputs.problems.empty()) {
    fmt::print(stderr, "{}\n", describe(inputs.problems));
    if (options.format == "json") fmt::print("{}", render::as_json(inputs.problems));
    return fault_found;
  }

  auto rendering = on_machines ? render::render_machines(inputs.spec, options.machines)
                               : render::render_cluster(inputs.spec, inputs.facts, inputs.brokers);
  if (options.node_id) render::keep_only(rendering, *options.node_id);
  fmt::print("{}", options.format == "json"  ? render::as_json(rendering)
                   : options.format == "env" ? render::as_environment(rendering)
                                             : render::as_properties(rendering));
  return fine;
}

Command::Run declare_render(CLI::App& app) {
  const auto options = std::make_shared<RenderOptions>();
  app.add_option("name", options->selection.cluster, "Which KafkaCluster, where the files hold several");
  app.add_option("-f,--filename", options->paths,
                 "The KafkaCluster, and any Services, Pods, Nodes, routes and Gateways; - is standard input")
      ->required()
      ->allow_extra_args(false);
  app.add_option("--broker", options->node_id, "Print only the broker or controller with this node id");
  app.add_option("-o,--output", options->format, "The format")
      ->check(CLI::IsMember({"properties", "env", "json"}))
      ->capture_default_str();
  app.add_option("-n,--namespace", options->selection.namespace_name,
                 "The namespace; by default the manifest's, else that of its objects");
  app.add_option("--cluster-domain", options->selection.cluster_domain, "Kubernetes' DNS domain")
      ->capture_default_str();

  render::Machines& machines = options->machines;
  const auto add_hosts = [&app](const char* name, render::Strings& hosts, const char* help) {
    const auto split = [&hosts](const std::string& list) {
      for (const std::string& host : split_at(list, ',')) hosts.emplace_back(trimmed(host));
    };
    return app.add_option_function<std::string>(name, split, help)->type_name("HOST,...");
  };
  auto* hosts =
      add_hosts("--hosts", machines.brokers, "Render for these machines outside Kubernetes, one per broker");
  add_hosts("--controller-hosts", machines.controllers,
            "The controllers' machines; by default the first brokers also vote")
      ->needs(hosts);
  app.add_option("--bastion", machines.bastion, "[USER@]HOST, for the ssh command of a localhost listener")
      ->needs(hosts);
  app.add_option("--cert-dir", machines.certificate_directory, "Where the machines keep certificates")
      ->capture_default_str()
      ->needs(hosts);
  app.add_flag("--insecure-internal", machines.plaintext_internal,
               "Replicate and vote in plain text, in place of mutual TLS")
      ->needs(hosts);
  return [options] { return run_render(*options); };
}

const Command render_command("render", "Print each broker's listener settings, without a cluster",
                             declare_render);

}  // namespace
}  // namespace herald::cli

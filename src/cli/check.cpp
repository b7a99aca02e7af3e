#include "tools/check/check.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/kube_options.h"

namespace herald::cli {
namespace {

struct CheckOptions {
  kube::ConfigOptions kube;
  std::vector<std::string> namespaces{""};
  int seconds = 60;
};

int run_check(const CheckOptions& options) {
  const kube::Client client(kube::load_config(options.kube));
  std::vector findings{check::check_leader(client, std::chrono::seconds(options.seconds))};
  for (const auto& name : options.namespaces) findings.push_back(check::check_listing(client, name));
  for (const auto& finding : findings) fmt::print("{:5} {}\n", finding.fine ? "ok" : "FAULT", finding.text);
  return std::ranges::all_of(findings, &check::Finding::fine) ? fine : fault_found;
}

}  // namespace

const Command check_command(
    "check", "Check an installation of Herald; `helm test` runs this", [](CLI::App& app) -> Command::Run {
      auto options = std::make_shared<CheckOptions>();
      app.add_option("--watch-namespace", options->namespaces, "May be repeated; by default all");
      app.add_option("--timeout", options->seconds, "How many seconds to wait for a live operator")
          ->check(CLI::PositiveNumber)
          ->capture_default_str();
      add_kube_options(app, options->kube);
      return [options] { return run_check(*options); };
    });

}  // namespace herald::cli

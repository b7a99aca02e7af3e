#include "tools/lint/lint.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/files.h"
#include "cli/command.h"

namespace herald::cli {
namespace {

struct LintArguments {
  std::vector<std::string> files;
  std::string version;
  std::string output = "text";
};

lint::Options lint_options(const LintArguments& arguments) {
  lint::Options options;
  options.version = listeners::parse_kafka_version(arguments.version);
  if (!arguments.version.empty() && !options.version) {
    throw Error({"--kafka-version", fmt::format("'{}' is not a version", arguments.version),
                 "write it like 3.9 or 4.1.2"});
  }
  options.read = [](const std::string& path) -> std::optional<std::string> {
    // A file under test must not make lint wait on a pipe or a device.
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
    return read_file(std::filesystem::absolute(path));
  };
  options.variable = [](const std::string& name) -> std::optional<std::string> {
    const char* value = std::getenv(name.c_str());
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
  };
  return options;
}

int run_lint(const LintArguments& arguments) {
  const auto options = lint_options(arguments);
  std::vector<lint::Input> inputs;
  inputs.reserve(arguments.files.size());
  for (const auto& file : arguments.files) inputs.push_back({file, read_file(file)});
  const auto [findings, unreadable] = lint::lint(inputs, options);
  if (unreadable.empty() || !findings.empty() || arguments.output == "json") {
    fmt::print("{}", arguments.output == "json"     ? lint::json_report(findings)
                     : arguments.output == "github" ? lint::github_report(findings)
                                                    : lint::text_report(findings));
  }
  for (const auto& problem : unreadable) fmt::print(stderr, "herald: {}\n", describe(problem));
  if (!unreadable.empty()) return could_not_run;
  return std::ranges::count(findings, lint::Severity::error, &lint::Finding::severity) > 0 ? fault_found
                                                                                           : fine;
}

const Command lint_command(
    "lint", "Find listener faults in properties, Compose and Kubernetes files",
    [](CLI::App& app) -> Command::Run {
      const auto arguments = std::make_shared<LintArguments>();
      app.add_option("FILE", arguments->files, "Files to check; - is standard input")->required();
      app.add_option("--kafka-version", arguments->version, "The Kafka release; by default the image tag's");
      app.add_option("-o,--output", arguments->output, "The report's format")
          ->check(CLI::IsMember({"text", "json", "github"}));
      return [arguments] { return run_lint(*arguments); };
    });

}  // namespace
}  // namespace herald::cli

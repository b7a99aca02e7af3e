#include "tools/doctor/doctor.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/kube_options.h"
#include "tools/doctor/report.h"

namespace herald::cli {
namespace {

Command::Run declare_doctor(CLI::App& app) {
  auto options = std::make_shared<doctor::Options>();
  auto output = std::make_shared<std::string>("text");
  auto* bootstrap =
      app.add_option("bootstrap", options->bootstrap, "HOST:PORT[,...], as in bootstrap.servers");
  auto* cluster = app.add_option("--cluster", options->cluster, "A KafkaCluster, in place of addresses")
                      ->excludes(bootstrap);
  app.add_option("--listener", options->listener, "Its listener; by default one for outside clients")
      ->needs(cluster);
  app.add_option("--config", options->config,
                 "The client's properties file, in Java's or librdkafka's spelling");
  app.add_option("--timeout", options->timeout_seconds, "Seconds to allow each address; 5 by default")
      ->check(CLI::Range(0.1, 3600.0));
  app.add_option("-o,--output", *output, "text or json")->check(CLI::IsMember({"text", "json"}));
  add_kube_options(app, options->kube);
  return [=] {
    const doctor::Diagnosis diagnosis = doctor::run(*options);
    fmt::print("{}", *output == "json" ? doctor::json_report(diagnosis) : doctor::text_report(diagnosis));
    return diagnosis.faults.empty() ? fine : fault_found;
  };
}

const Command doctor_command("doctor", "Check any Kafka from where the client stands", declare_doctor);

}  // namespace
}  // namespace herald::cli

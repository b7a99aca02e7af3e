#include "sidecar/handover.h"

#include <spdlog/spdlog.h>

#include <thread>

#include "base/files.h"
#include "sidecar/merge.h"
#include "sidecar/render.h"

namespace herald::sidecar {
namespace {

constexpr const char* users_start_script =
#include "start.inc"
    ;

void answer_question(const std::filesystem::path& directory) {
  const OwnSettings own = read_question(read_file(directory / "question"));
  std::string answer = own.start + '\0';
  // After a restart of the sidecar, Kafka still runs on the earlier answer.
  if (std::filesystem::exists(directory / "answer") && read_file(directory / "answer").starts_with(answer))
    return;

  const std::string heralds = read_file(directory / properties_file);
  const Merged merged = merge(own, listeners::parse_properties(heralds));
  if (!merged.misfit.empty()) spdlog::error("{}", merged.misfit);
  listeners::Report report = report_of(heralds);
  report.advertised = merged.advertised;
  report.misfit = merged.misfit;
  write_file_atomically(directory / started_file, "#" + listeners::write_report(report) + "\n" +
                                                      listeners::write_properties(merged.settings));
  for (const auto& variable : merged.variables) answer += variable + '\0';
  write_file_atomically(directory / "answer", answer);
}

[[noreturn]] void keep_answering(const std::filesystem::path& directory) {
  std::filesystem::file_time_type answered;
  while (true) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    std::error_code absent;
    const auto asked = std::filesystem::last_write_time(directory / "question", absent);
    if (absent || asked == answered || !std::filesystem::exists(directory / properties_file, absent))
      continue;
    try {
      answer_question(directory);
      answered = asked;
    } catch (const std::exception& error) {
      spdlog::error("cannot merge Kafka's settings: {}", error.what());
      std::this_thread::sleep_for(std::chrono::seconds(5));
    }
  }
}

}  // namespace

void start_handover(const std::filesystem::path& directory) {
  write_file_atomically(directory / "start", users_start_script);
  std::thread(keep_answering, directory).detach();
}

}  // namespace herald::sidecar

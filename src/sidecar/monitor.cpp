#include "sidecar/monitor.h"

#include <spdlog/spdlog.h>

#include "base/files.h"

namespace herald::sidecar {

using namespace std::chrono_literals;

// Holds the start that was judged ready, so that a restart of the sidecar does not judge it again.
constexpr const char* ready_file = "ready";

Monitor::Monitor(kube::Client client, std::filesystem::path directory, Pod pod, bool users_pod)
    : client_(std::move(client)),
      directory_(std::move(directory)),
      pod_(std::move(pod)),
      users_pod_(users_pod) {
  if (std::filesystem::exists(directory_ / ready_file))
    ready_start_ = std::stoll(read_file(directory_ / ready_file));
}

std::int64_t Monitor::start_time() const {
  std::error_code absent;
  const auto time = std::filesystem::last_write_time(directory_ / started_file, absent);
  return absent ? 0 : time.time_since_epoch().count();
}

bool Monitor::ready() const { return ready_start_ == start_time(); }

void Monitor::say(const std::string& message) {
  if (std::exchange(said_, message) != message) spdlog::info("{}", message);
}

void Monitor::notice_start(std::int64_t start) {
  const std::string properties = read_file(directory_ / started_file);
  report_ = report_of(properties);
  kafka_.emplace(directory_, properties);
  start_ = start;
  say("Kafka is starting");
}

void Monitor::send_report() {
  if (sent_ == report_) return;
  const Json metadata = {{"uid", pod_.uid},
                         {"annotations", {{listeners::report_annotation, listeners::write_report(report_)}}}};
  client_.merge_patch(kube::resources::pods, client_.default_namespace(), pod_.name,
                      {{"metadata", metadata}});
  sent_ = report_;
}

void Monitor::judge() {
  if (const std::string reason = users_pod_ ? "" : kafka_->why_unready(); !reason.empty()) {
    say("Kafka is not ready: " + reason);
    return;
  }
  write_file_atomically(directory_ / ready_file, std::to_string(start_));
  ready_start_ = start_;
  if (!users_pod_) say("Kafka is ready");
}

void Monitor::keep_certificates_loaded() {
  constexpr int attempts_before_complaint = 10;
  const std::string wanted = read_file(directory_ / listener_digest_file);
  if (wanted == report_.listener_files) return;
  if (users_pod_ && !std::filesystem::exists(directory_ / listeners::admin_key)) return;
  if (std::exchange(reloading_, wanted) != wanted) reload_attempts_ = 0;
  // Each request is a record in the metadata log, so one that has no effect is repeated seldom.
  if (reload_attempts_ % attempts_before_complaint == 0) kafka_->reload_certificates();
  ++reload_attempts_;
  if (const auto listener = kafka_->stale_listener()) {
    if (reload_attempts_ >= attempts_before_complaint)
      report_.problem = "Kafka has not loaded the new certificate of listener " + *listener;
    return;
  }
  report_.listener_files = wanted;
  report_.problem.clear();
  reload_attempts_ = 0;
  spdlog::info("Kafka has loaded the new certificates");
}

std::chrono::milliseconds Monitor::poll() {
  const std::int64_t start = start_time();
  if (start == 0) return 100ms;
  try {
    if (start != start_) notice_start(start);
    // Reported before it is ready, so the operator never takes a serving node for one that has yet to start.
    if (!ready()) send_report();
    if (!ready()) judge();
    if (!ready()) return 300ms;
    keep_certificates_loaded();
    send_report();
    return reload_attempts_ == 1 ? 100ms : 1000ms;
  } catch (const kafka::Failure& failure) {
    say(failure.kind() == kafka::FailureKind::refused ? "Kafka is not listening yet"
                                                      : std::string("cannot ask Kafka: ") + failure.what());
    return ready() ? 1000ms : 100ms;
  } catch (const std::exception& error) {
    say(error.what());
    return 1s;
  }
}

}  // namespace herald::sidecar

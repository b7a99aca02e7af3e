#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <optional>

#include "kube/client.h"
#include "sidecar/local_kafka.h"
#include "sidecar/render.h"

namespace herald::sidecar {

// Follows the Kafka in this pod: tells the operator what it started with, judges once per start whether it is
// ready, and has it reload its certificates.
class Monitor {
 public:
  Monitor(kube::Client client, std::filesystem::path directory, Pod pod, bool users_pod);

  // May wait for Kafka. Returns how soon to call it again.
  std::chrono::milliseconds poll();
  // From any thread.
  bool ready() const;

 private:
  // 0 before the first start.
  std::int64_t start_time() const;
  void notice_start(std::int64_t start);
  void send_report();
  void judge();
  void keep_certificates_loaded();
  void say(const std::string& message);

  kube::Client client_;
  std::filesystem::path directory_;
  Pod pod_;
  bool users_pod_;  // its readiness is the user's to judge
  std::int64_t start_ = 0;
  std::atomic<std::int64_t> ready_start_ = -1;
  std::optional<LocalKafka> kafka_;
  listeners::Report report_;
  std::optional<listeners::Report> sent_;
  std::string reloading_;  // the digest of the files that the attempts are for
  int reload_attempts_ = 0;
  std::string said_;
};

}  // namespace herald::sidecar

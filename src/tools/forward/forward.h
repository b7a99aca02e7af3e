#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "kube/config.h"
#include "tools/forward/summary.h"

namespace herald::forward {

struct Options {
  std::string target;  // a KafkaCluster, or with `ssh` the bootstrap addresses
  std::string listener;
  std::string service;
  std::string ssh;
  std::string config;
  std::uint16_t port = 0;
  bool lend_certificate = false;
  double timeout_seconds = 10;
  kube::ConfigOptions kube;
};

// Opens the ports, calls `ready`, and forwards until SIGINT, SIGTERM or SIGHUP. Returns false, having said
// why, if it could not start. Its threads still run then, so end the process with std::quick_exit.
bool run(const Options& options, const std::function<void(const Summary&)>& ready);

}  // namespace herald::forward

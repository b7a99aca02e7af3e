#pragma once

#include <filesystem>

#include "kube/config.h"
#include "sidecar/render.h"

namespace herald::sidecar {

struct Options {
  kube::ConfigOptions kube;
  std::filesystem::path directory = "/files";
  int port = listeners::sidecar_port;
  Pod pod;
  bool merge = false;  // the pod is the user's, and Kafka has settings of its own
};

// Keeps the files in the directory current, until the process is told to end.
[[noreturn]] void run(const Options& options);

}  // namespace herald::sidecar

#pragma once

#include <string>

#include "kube/config.h"
#include "tools/doctor/diagnosis.h"

namespace herald::doctor {

struct Options {
  std::string bootstrap;
  std::string cluster;
  std::string listener;
  std::string config;
  double timeout_seconds = 5;
  kube::ConfigOptions kube;
};

// Throws Error if it could not run.
Diagnosis run(const Options& options);

}  // namespace herald::doctor

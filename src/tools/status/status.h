#pragma once

#include <string>

#include "kube/config.h"

namespace herald::status {

struct Options {
  kube::ConfigOptions kube;
  std::string name;
  std::string format = "text";
  bool watch = false;
};

// Prints the status, and returns whether the cluster is healthy. Watching ends only if it is deleted.
bool run(const Options& options);

}  // namespace herald::status

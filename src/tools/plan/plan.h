#pragma once

#include <string>

#include "kube/config.h"

namespace herald::plan {

struct Options {
  kube::ConfigOptions kube;
  std::string path;
  std::string name;  // may be empty if the file has one KafkaCluster
  std::string format = "text";
};

// Prints what applying the file would lead to, and returns whether it would be accepted.
bool run(const Options& options);

}  // namespace herald::plan

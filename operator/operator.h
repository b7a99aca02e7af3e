#pragma once

#include <string>
#include <vector>

#include "kube/config.h"

namespace herald::controller {

struct Options {
  kube::ConfigOptions kube;
  std::string sidecar_image;
  std::string kafka_image;
  std::string cluster_domain;
  std::vector<std::string> namespaces;
  int port = 8080;
};

// Until the process is told to end, or loses the Lease.
[[noreturn]] void run(const Options& options);

// From the text of a pod's resolv.conf. Empty if its search path has no entry for Services.
std::string find_cluster_domain(const std::string& resolver_config);

}  // namespace herald::controller

#pragma once

#include <unistd.h>

#include <array>
#include <string>

#include "base/hash.h"

namespace herald::kube {

// In a pod, the pod's name.
inline std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

inline std::string random_suffix() { return sha256_hex(random_bytes(16)).substr(0, 16); }

}  // namespace herald::kube

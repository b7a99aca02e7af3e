#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "kube/client.h"

// Whether an installation works, as seen with the operator's own rights.
namespace herald::check {

struct Finding {
  bool fine = false;
  std::string text;
};

// Waits for the Lease in the client's namespace to be renewed.
Finding check_leader(const kube::Client& client, std::chrono::seconds patience);

// In one namespace, or with none given in all.
Finding check_listing(const kube::Client& client, const std::string& namespace_name);

}  // namespace herald::check

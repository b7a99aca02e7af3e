#pragma once

#include <filesystem>
#include <vector>

#include "kube/config.h"

namespace herald::kube {

// Of several files, the first to define a name wins it whole. Throws Error.
Config read_kubeconfig(const std::vector<std::filesystem::path>& files, const std::string& context);

}  // namespace herald::kube

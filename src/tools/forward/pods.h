#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <vector>

#include "tools/forward/route.h"

// A port-forward leads only to a pod, so each address of a Kafka that Herald does not run must be traced to
// one. No I/O.
namespace herald::forward {

using Objects = std::vector<nlohmann::json>;

// The pods behind a port of a Service, given by number or name. Throws Error if the Service lacks that port.
std::vector<Target> pods_behind(const nlohmann::json& service, const std::string& port, const Objects& pods);

// Tries a Service that selects just one pod, then a pod's own name or IP. Failing those it takes, among
// `behind_bootstrap`, the only pod or the one whose name ends in the broker's id.
std::optional<Target> locate(Target broker, const Objects& pods, const Objects& services,
                             const std::vector<Target>& behind_bootstrap);

}  // namespace herald::forward

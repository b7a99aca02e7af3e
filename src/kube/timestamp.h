#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace herald::kube {

// With the six fractional digits that Leases and Events require.
std::string micro_time(std::chrono::system_clock::time_point time);

// RFC 3339, to the second.
std::optional<std::chrono::sys_seconds> parse_time(const std::string& text);

}  // namespace herald::kube

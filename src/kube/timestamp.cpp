#include "kube/timestamp.h"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <ctime>

namespace herald::kube {

std::string micro_time(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&seconds, &parts));
  return fmt::format("{}.{:06}Z", text.data(),
                     time.time_since_epoch() / std::chrono::microseconds(1) % 1'000'000);
}

std::optional<std::chrono::sys_seconds> parse_time(const std::string& text) {
  std::tm parts{};
  std::tm zone{};
  const char* rest = strptime(text.c_str(), "%FT%T", &parts);
  if (rest == nullptr || strptime(rest + std::strspn(rest, ".0123456789"), "%z", &zone) == nullptr) return {};
  return std::chrono::sys_seconds(std::chrono::seconds(timegm(&parts) - zone.tm_gmtoff));
}

}  // namespace herald::kube

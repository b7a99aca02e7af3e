#include "tools/forward/notices.h"

#include <chrono>
#include <cstdio>
#include <map>
#include <mutex>

namespace herald::forward {

void notify(const std::string& line) {
  static std::mutex mutex;
  static std::map<std::string, std::chrono::steady_clock::time_point> recent;
  const std::lock_guard lock(mutex);
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(recent, [&](const auto& entry) { return now - entry.second > std::chrono::seconds(10); });
  if (recent.emplace(line, now).second) std::fprintf(stderr, "herald: %s\n", line.c_str());
}

}  // namespace herald::forward

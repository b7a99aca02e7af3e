#include "cluster/steps/metadata_version.h"

#include <array>
#include <string_view>

namespace herald::cluster {
namespace {

constexpr int first_named_level = 22;
constexpr auto level_names =
    std::to_array<std::string_view>({"4.0-IV0", "4.0-IV1", "4.0-IV2", "4.0-IV3", "4.1-IV0", "4.1-IV1",
                                     "4.2-IV0", "4.2-IV1", "4.3-IV0", "4.4-IV0", "4.4-IV1", "4.4-IV2"});

}  // namespace

int metadata_level(const std::string& version) {
  int found = 0;
  int level = first_named_level;
  for (const std::string_view name : level_names) {
    if (name == version || name.starts_with(version + "-")) found = level;
    ++level;
  }
  return found;
}

std::string metadata_version_name(int level) {
  const auto index = static_cast<std::size_t>(level - first_named_level);
  return index < level_names.size() ? std::string(level_names.at(index)) : "level " + std::to_string(level);
}

}  // namespace herald::cluster

#pragma once

#include <string>

namespace herald::cluster {

// 4.3-IV0, from which brokers can be cordoned.
inline constexpr int cordon_metadata_level = 30;

// Of "4.2-IV1", or of "4.2", which stands for the last of that release. 0 if it is unknown.
int metadata_level(const std::string& version);
std::string metadata_version_name(int level);

}  // namespace herald::cluster

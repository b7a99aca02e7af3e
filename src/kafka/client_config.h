#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/settings.h"

namespace herald::kafka {

struct ClientConfig {
  std::vector<Address> bootstrap;  // empty unless the text has bootstrap.servers
  Settings settings;
};

// Reads client.properties text, in Java's or librdkafka's spelling. `name` labels errors. Text that names a
// file is refused, because it may come from someone who must not read this process's files. Throws Error.
ClientConfig parse_client_config(std::string_view text, const std::string& name);

// The same for a user's own file, which may name PEM and PKCS#12 files.
ClientConfig load_client_config(const std::filesystem::path& path);

}  // namespace herald::kafka

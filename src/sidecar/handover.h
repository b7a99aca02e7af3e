#pragma once

#include <filesystem>

namespace herald::sidecar {

// In a pod of the user's, only Kafka's container knows Kafka's settings. Writes the script that shows them at
// each start, and from then on answers it with the merged ones, on a thread of its own.
void start_handover(const std::filesystem::path& directory);

}  // namespace herald::sidecar

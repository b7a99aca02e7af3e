#pragma once

#include <nlohmann/json_fwd.hpp>

// Puts the sidecar's start script in front of what starts Kafka in a container, and takes it away again.
namespace herald::inject {

// Whether the container's command or arguments start Kafka, or its image is one whose default command does.
bool starts_kafka(const nlohmann::json& container);

// Of a container that starts_kafka().
void wrap_command(nlohmann::json& container);
void unwrap_command(nlohmann::json& container);

}  // namespace herald::inject

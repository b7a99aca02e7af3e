#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

// A KafkaCluster's status, for people and for scripts. Each function takes the whole object. No I/O.
namespace herald::status {

// Ready for its current spec. Where Herald has no way to ask Kafka: nothing is left to do.
bool is_healthy(const nlohmann::json& cluster);

std::string as_text(const nlohmann::json& cluster);
std::string as_json(const nlohmann::json& cluster, int indent);

}  // namespace herald::status

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "base/error.h"
#include "listeners/spec.h"

// From a KafkaCluster manifest to a Spec. Structure and defaults come from the CRD, which is compiled in.
namespace herald::listeners {

// The manifest as the API server would store it: defaults filled in, nulls dropped.
nlohmann::json with_defaults(nlohmann::json manifest);

// Takes a whole manifest of the right structure, with its defaults: one from the API server, or from
// with_defaults. Without metadata.namespace, the namespace is "default". Throws Error for a Kafka setting
// whose value is a list or a map, which only the admission policy can keep out.
Spec parse_spec(const nlohmann::json& manifest);

// The rules of the CRD and of the chart's admission policy, except those that compare with an earlier spec.
std::vector<Problem> validate(const Spec& spec);

// All that the API server would refuse in a new manifest: unknown fields, types, limits, then validate.
std::vector<Problem> check_manifest(const nlohmann::json& manifest);

}  // namespace herald::listeners

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "listeners/facts.h"
#include "listeners/spec.h"

// From manifest files to a spec and its facts.
namespace herald::render {

// The CRD's limit, for where the number of brokers comes from elsewhere.
inline constexpr int max_brokers = 1000;

struct File {
  std::string name;
  std::string bytes;
};

struct Selection {
  std::string cluster;         // where the files hold several
  std::string namespace_name;  // for a KafkaCluster that names none
  std::string cluster_domain = "cluster.local";
};

struct Inputs {
  std::vector<Problem> problems;  // at "file:line: field". With any, the rest means nothing
  listeners::Spec spec;
  listeners::Facts facts;
  std::optional<int> brokers;  // unknown for a StatefulSet of the user's that is not among the files
};

using SpecCheck = std::function<std::vector<Problem>(const listeners::Spec&)>;

// `further_check` gets a spec that the API server would accept.
// Throws Error unless the files are readable and hold exactly one KafkaCluster that fits the selection.
Inputs read_inputs(const std::vector<File>& files, const Selection& selection,
                   const SpecCheck& further_check = {});

}  // namespace herald::render

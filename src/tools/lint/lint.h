#pragma once

#include <functional>
#include <optional>

#include "base/error.h"
#include "listeners/kafka_rules.h"
#include "tools/lint/finding.h"

namespace herald::lint {

struct Input {
  std::string name;
  std::string bytes;
};

struct Options {
  // Overrides what image tags say.
  std::optional<listeners::KafkaVersion> version;
  // The content of a file that an input refers to, if it is there.
  std::function<std::optional<std::string>(const std::string& path)> read = [](const auto&) {
    return std::nullopt;
  };
  // The environment that Compose would be run in.
  std::function<std::optional<std::string>(const std::string& name)> variable = [](const auto&) {
    return std::nullopt;
  };
};

struct Result {
  Findings findings;  // by file and line
  std::vector<Problem> unreadable;
};

// Properties files are checked together, as are Kubernetes manifests. Each Compose file stands alone.
Result lint(const std::vector<Input>& inputs, const Options& options);

}  // namespace herald::lint

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "listeners/plan.h"

// From a plan and its Secret to the files that Kafka starts on. No I/O.
namespace herald::sidecar {

// The files that only the sidecar and the start script share.
inline constexpr const char* properties_file = "server.properties";
inline constexpr const char* started_file = "started.properties";
inline constexpr const char* listener_digest_file = "listener-files";

struct Pod {
  std::string name;
  std::string uid;
  std::string node;
};

struct StoredPlan {
  listeners::Plan plan;
  std::string properties;
  std::string damage;  // why it cannot be read
  bool operator==(const StoredPlan&) const = default;
};

struct File {
  std::string name;
  std::optional<std::string> content;  // nothing: it must not exist
};

struct Rendering {
  std::vector<File> files;  // in the order to write them: each after those that it names
  std::string waiting;      // why server.properties is not among them
};

// Null stands for a plan or Secret that does not exist. While `patient`, a plan that was made for another
// node is waited out even if only the rack depends on that.
Rendering render(const StoredPlan* stored, const listeners::StringMap* secret, const Pod& pod, bool patient);

// The first line of server.properties says what it was made from.
listeners::Report report_of(const std::string& properties);

}  // namespace herald::sidecar

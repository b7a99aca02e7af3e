#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

// Adds the sidecar to the manifest of a StatefulSet that the user runs. No I/O.
namespace herald::inject {

struct Options {
  std::string stateful_set;  // each of these three is worked out if it is empty
  std::string cluster;
  std::string container;
  std::string image;
  bool keep_command = false;
  bool remove = false;
};

// Edits the objects, and returns what the user must know before applying them. Throws Error.
std::vector<std::string> edit(std::vector<nlohmann::json>& objects, const Options& options);

}  // namespace herald::inject

#pragma once

#include <string>
#include <vector>

#include "listeners/properties.h"
#include "listeners/spec.h"

// Herald's listeners among the settings of a Kafka that the user runs. No I/O.
namespace herald::sidecar {

// What the start script found in Kafka's container.
struct OwnSettings {
  std::string start;  // tells one start from the next
  bool from_variables = false;
  listeners::Properties file;
  listeners::Properties overrides;  // the variables, or the --override arguments
};

// From the script's fields, each ended by a zero byte. Throws Error.
OwnSettings read_question(const std::string& text);

struct Merged {
  listeners::Properties settings;   // all of them
  listeners::Strings variables;     // NAME=VALUE, for those that changed
  listeners::StringMap advertised;  // of Herald's listeners, by Kafka's name
  std::string misfit;
};

// One of Herald's listeners takes the place of the user's of the same name. One that would keep Kafka from
// starting, or cut it off from the others, is left out, as the broker matters more than the listener.
Merged merge(const OwnSettings& own, const listeners::Properties& heralds);

}  // namespace herald::sidecar

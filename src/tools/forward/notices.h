#pragma once

#include <string>

namespace herald::forward {

// Writes a line to standard error, from any thread. Clients retry many times a second, so a line that was
// written in the last ten seconds is dropped.
void notify(const std::string& line);

}  // namespace herald::forward

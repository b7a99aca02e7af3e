#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "tools/render/render.h"

namespace herald::render {

// With one node, each of these two is a file that Kafka or its image takes as it is.
std::string as_properties(const Rendering& rendering);
// Throws Error for a setting that no variable can name.
std::string as_environment(const Rendering& rendering);

std::string as_json(const Rendering& rendering);
std::string as_json(const std::vector<Problem>& problems);

}  // namespace herald::render

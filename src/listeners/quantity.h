#pragma once

#include <string>

namespace herald::listeners {

// The value of a Kubernetes quantity such as 100Gi, 1.5T or 2e9.
double parse_quantity(const std::string& text);

}  // namespace herald::listeners

#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a host's spelling says about who can reach it.
namespace herald::doctor {

// All the addresses lead to the machine that dials them, and there is at least one.
bool is_loopback(const std::vector<std::string>& ips);
bool is_wildcard(std::string_view host);
// In a range that the internet does not route.
bool is_private(std::string_view ip);
// Of the kind that Docker, Kubernetes or a private network resolves for its members only.
bool is_internal_name(std::string_view host);

}  // namespace herald::doctor

#pragma once

#include <string>
#include <string_view>

namespace herald {

// The 4 or 16 bytes of an IP address, which may stand in brackets. Empty for anything else.
std::string address_bytes(std::string_view host);
std::string address_text(std::string_view bytes);

// A network without a prefix length is one address.
bool in_cidr(std::string_view host, std::string_view cidr);

}  // namespace herald

#pragma once

#include <compare>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace herald::listeners {

struct Endpoint {
  std::string host;
  int port = 0;
  auto operator<=>(const Endpoint&) const = default;
};

void to_json(nlohmann::json& json, const Endpoint& endpoint);
void from_json(const nlohmann::json& json, Endpoint& endpoint);

// "host:port", with an IPv6 address in brackets.
std::string to_string(const Endpoint& endpoint);

// "IPv4" or "IPv6", as Kubernetes spells them, or empty for anything but an address.
std::string ip_family(const std::string& host);

// A name if there is one, else an address, of the first family or of IPv4 if it can be. Providers list them
// in any order, and a new order must not look like a new address. Empty if there are none.
std::string choose_host(const std::vector<std::string>& hosts, const std::vector<std::string>& families);

// Whether a client could dial it: a well-formed name, or an address other than the wildcard.
bool is_dialable(const std::string& host);

}  // namespace herald::listeners

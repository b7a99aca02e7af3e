#pragma once

#include <string>
#include <string_view>

namespace herald::kube {

struct Url {
  std::string scheme;
  std::string user;  // decoded
  std::string password;
  std::string host;  // without brackets
  int port = 0;      // by default the scheme's
  std::string path;  // without a final slash
  bool operator==(const Url&) const = default;

  // "host:port", with an IPv6 address in brackets.
  std::string authority() const;
};

// Throws Error, naming `where` but not the text, which may hold a password.
Url parse_url(std::string_view text, std::string_view default_scheme, const std::string& where);

std::string percent_encode(std::string_view text);

// The proxy that HTTPS_PROXY or HTTP_PROXY names for a server, unless it is on loopback or NO_PROXY lists it.
std::string proxy_from_environment(const Url& server);

// Empty if not set.
std::string environment_variable(const char* name);

}  // namespace herald::kube

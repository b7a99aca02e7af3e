#include "kube/url.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <sstream>

#include "base/address.h"
#include "base/error.h"
#include "base/strings.h"

namespace herald::kube {
namespace {

std::string percent_decode(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char code = 0;
    const char* digits = &text[i] + 1;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    bytes += escape ? static_cast<char>(code) : text[i];
    if (escape) i += 2;
  }
  return bytes;
}

// An item of NO_PROXY, as Go reads it.
bool exempts(std::string item, const Url& server) {
  if (item == "*" || in_cidr(server.host, item)) return true;
  if (const std::string port = fmt::format(":{}", server.port); item.ends_with(port)) {
    item.resize(item.size() - port.size());
  }
  if (!address_bytes(server.host).empty()) return in_cidr(server.host, item);
  if (item.starts_with("*.")) item.erase(0, 1);
  return server.host == item || server.host.ends_with(item.starts_with('.') ? item : "." + item);
}

std::string variable_in_either_case(const char* name) {
  const std::string value = environment_variable(name);
  return value.empty() ? environment_variable(lower_case(name).c_str()) : value;
}

}  // namespace

std::string Url::authority() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

Url parse_url(std::string_view text, std::string_view default_scheme, const std::string& where) {
  static const std::map<std::string, int> default_ports = {
      {"http", 80}, {"https", 443}, {"socks5", 1080}, {"socks5h", 1080}};
  constexpr auto absent = std::string_view::npos;
  Url url{.scheme = std::string(default_scheme)};
  if (const auto end = text.find("://"); end != absent) {
    url.scheme = lower_case(text.substr(0, end));
    text.remove_prefix(end + 3);
  }
  if (!default_ports.contains(url.scheme))
    throw Error({where, "the URL's scheme is not supported", "use https://"});
  if (const auto slash = text.find('/'); slash != absent) {
    url.path = text.substr(slash, text.find_last_not_of('/') + 1 - slash);
    text = text.substr(0, slash);
  }
  if (const auto at_sign = text.rfind('@'); at_sign != absent) {
    const auto colon = std::min(text.find(':'), at_sign);
    url.user = percent_decode(text.substr(0, colon));
    if (colon < at_sign) url.password = percent_decode(text.substr(colon + 1, at_sign - colon - 1));
    text.remove_prefix(at_sign + 1);
  }
  const auto colon = text.ends_with(']') ? absent : text.rfind(':');
  url.port =
      colon == absent ? default_ports.at(url.scheme) : whole_number(text.substr(colon + 1)).value_or(0);
  url.host = lower_case(text.substr(0, colon));
  if (url.host.starts_with('[') && !address_bytes(url.host).empty()) {
    url.host = url.host.substr(1, url.host.size() - 2);
  } else if (url.host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != absent) {
    url.host.clear();
  }
  if (url.host.empty() || url.port < 1 || url.port > 65535) {
    throw Error(
        {where, "the URL has no valid host and port", "write it as https://host:6443 or https://[::1]:6443"});
  }
  return url;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = std::isalnum(byte) != 0 || c == '-' || c == '.' || c == '_' || c == '~';
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string proxy_from_environment(const Url& server) {
  std::string exempt = "127.0.0.0/8,::1,localhost," + lower_case(variable_in_either_case("NO_PROXY"));
  std::replace(exempt.begin(), exempt.end(), ',', ' ');
  std::istringstream items(exempt);
  for (std::string item; items >> item;) {
    if (exempts(item, server)) return {};
  }
  return variable_in_either_case(server.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace herald::kube

#include "kafka/settings.h"

#include <fmt/core.h>

#include <charconv>

#include "kafka/failure.h"

namespace herald::kafka {
namespace {

Address parse_address(std::string_view text) {
  const auto bad = [whole = text](const char* cause) {
    return Error({printable(whole), cause, "write host:port, or [address]:port for IPv6"});
  };
  // Clients ignore a scheme, so it is often copied along from a broker's settings.
  if (const auto scheme = text.find("://"); scheme != std::string_view::npos) text.remove_prefix(scheme + 3);
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']')) throw bad("the address has no port");
  Address address;
  const std::string_view digits = text.substr(colon + 1);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), address.port);
  if (error != std::errc{} || end != digits.end() || address.port == 0) {
    throw bad("the port is not a number from 1 to 65535");
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (!is_host(host)) throw bad("the host is not a name or an IP address");
  address.host = host;
  return address;
}

}  // namespace

bool is_host(std::string_view host) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._:%";
  return !host.empty() && host.size() <= 255 && host.find_first_not_of(allowed) == std::string_view::npos;
}

std::string to_string(const Address& address) {
  const std::string host = printable(address.host);
  return fmt::format("{}:{}", host.find(':') == std::string::npos ? host : '[' + host + ']', address.port);
}

std::vector<Address> parse_addresses(std::string_view list) {
  constexpr std::string_view separators = ", \t\r\n";
  std::vector<Address> addresses;
  for (auto start = list.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = list.find_first_of(separators, start);
    addresses.push_back(parse_address(list.substr(start, end - start)));
    start = list.find_first_not_of(separators, end);
  }
  return addresses;
}

std::string security_protocol(const Settings& settings) {
  return std::string(settings.sasl ? "SASL_" : "") + (settings.tls ? "SSL" : "PLAINTEXT");
}

}  // namespace herald::kafka

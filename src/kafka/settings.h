#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace herald::kafka {

struct Address {
  std::string host;  // an IPv6 address has no brackets
  std::uint16_t port = 0;
  auto operator<=>(const Address&) const = default;
};

// Whether the text has only the characters that Kafka allows in a host.
bool is_host(std::string_view host);
// "host:port" or "[::1]:port", safe to print.
std::string to_string(const Address& address);
// A comma-separated list, as in bootstrap.servers. Throws Error.
std::vector<Address> parse_addresses(std::string_view list);

// Certificates and keys are PEM text, not paths.
struct Tls {
  std::string authorities;  // empty: the system's
  std::string certificate;  // the client's chain, leaf first; may be empty
  std::string key;
  std::string server_name;  // verified and sent as SNI; empty: the host that is dialled
  bool verify_name = true;
  bool verify_chain = true;
};

struct Sasl {
  std::string mechanism;  // PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER
  std::string username;
  std::string password;  // for OAUTHBEARER, the token
};

struct Settings {
  std::optional<Tls> tls;
  std::optional<Sasl> sasl;
  // The whole time allowed for connecting (DNS to SASL), and then for each call.
  std::chrono::milliseconds timeout{10'000};
  std::size_t largest_reply = std::size_t{64} << 20;
};

// PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.
std::string security_protocol(const Settings& settings);

}  // namespace herald::kafka

#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "kafka/failure.h"
#include "kafka/settings.h"

namespace herald::kafka {

class Stream;
struct Api;

struct VersionRange {
  std::int16_t min = 0;
  std::int16_t max = 0;
  bool operator==(const VersionRange&) const = default;
};

struct ApiVersions {
  std::map<std::int16_t, VersionRange> calls;  // by API key
  std::map<std::string, VersionRange> supported_features;
  std::map<std::string, std::int16_t> finalized_features;  // a feature at level 0 is absent
};

// A blocking connection to one broker or controller listener, for one thread at a time. Everything throws
// Failure. After any failure but `rejected` and `unsupported` it is of no more use: make a new one.
class Connection {
 public:
  // Resolves, connects, shakes hands and logs in.
  Connection(const Address& address, const Settings& settings);
  // Logs in over a stream that is connected, and secured if it is to be, before the stream's deadline.
  Connection(std::unique_ptr<Stream> stream, const Settings& settings);
  Connection(Connection&&) noexcept;
  Connection& operator=(Connection&&) noexcept;
  ~Connection();

  const Address& address() const;
  // The peer's leaf certificate as PEM; empty without TLS.
  std::string peer_certificate() const;
  // As the peer stated them when the connection was made.
  const ApiVersions& versions() const { return versions_; }

  std::chrono::milliseconds timeout() const { return timeout_; }
  void set_timeout(std::chrono::milliseconds timeout) { timeout_ = timeout; }

  // The newest version of a call that both sides speak.
  std::int16_t version_of(const Api& api) const;
  // Sends a request's body, and returns its id. More may follow before its reply is read.
  std::int32_t send(const Api& api, std::int16_t version, std::string_view body);
  // The body of the next reply, which must answer that request.
  std::string reply_to(const Api& api, std::int32_t id);

 private:
  std::string receive(std::size_t size);

  std::unique_ptr<Stream> stream_;
  std::chrono::milliseconds timeout_;
  ApiVersions versions_;
  std::size_t largest_reply_;
  // The first is a blank line, "\r\n\r\n", so that an HTTP server answers at once instead of waiting.
  std::int32_t correlation_id_ = 0x0d0a0d0a;
  bool opening_ = true;  // the calls that open a connection share one deadline
};

// Asks again, as features change while a connection lasts.
ApiVersions api_versions(Connection& connection);

// The leaf certificate that a TLS listener presents, as PEM, unverified. Needs no client certificate.
std::string probe_certificate(const Address& address, const std::string& server_name,
                              std::chrono::milliseconds timeout);

}  // namespace herald::kafka

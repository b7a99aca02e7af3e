#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace herald::kafka {

// Kafka's error codes. Only those that a caller acts on are named here; error_name knows the rest.
enum class ErrorCode : std::int16_t {
  unknown_server_error = -1,
  none = 0,
  unknown_topic_or_partition = 3,
  leader_not_available = 5,
  not_leader_or_follower = 6,
  request_timed_out = 7,
  topic_authorization_failed = 29,
  cluster_authorization_failed = 31,
  unsupported_sasl_mechanism = 33,
  illegal_sasl_state = 34,
  unsupported_version = 35,
  invalid_replica_assignment = 39,
  invalid_config = 40,
  not_controller = 41,
  invalid_request = 42,
  security_disabled = 54,
  sasl_authentication_failed = 58,
  listener_not_found = 72,
  preferred_leader_not_available = 80,
  election_not_needed = 84,
  no_reassignment_in_progress = 85,
  resource_not_found = 91,
  invalid_update_version = 95,
  broker_id_not_registered = 102,
  mismatched_endpoint_type = 114,
  duplicate_voter = 126,
  voter_not_found = 127,
};

// Kafka's own spelling, such as "NOT_CONTROLLER".
std::string error_name(ErrorCode code);

// What Kafka said about a request, or about one item of it.
struct Outcome {
  ErrorCode code = ErrorCode::none;
  std::string message;
  bool ok() const { return code == ErrorCode::none; }
};

// "NAME: message", safe to print.
std::string describe(const Outcome& outcome);

enum class FailureKind {
  dns,
  refused,
  unreachable,
  timeout,
  closed,                  // the peer hung up
  http,                    // the peer answered in HTTP
  tls_required,            // the peer answered plaintext in TLS
  tls_not_spoken,          // the peer answered TLS with something else, or hung up on it
  tls_untrusted,           // the peer's certificate is from an unknown authority
  tls_expired,             // or not valid yet
  tls_wrong_name,          // the peer's certificate lacks the name
  tls_client_certificate,  // the peer wants a certificate, or another one
  tls_other,
  sasl_not_enabled,  // the listener does not use SASL
  sasl_mechanism,
  sasl_credentials,
  protocol,     // the reply is malformed or too large
  unsupported,  // the peer does not serve this call
  rejected,     // Kafka answered with an error code
};

// Why a connection or a call failed. Text from the peer has passed through printable().
class Failure : public Error {
 public:
  Failure(FailureKind kind, Problem problem, ErrorCode code = ErrorCode::none)
      : Error(std::move(problem)), kind_(kind), code_(code) {}
  FailureKind kind() const { return kind_; }
  ErrorCode code() const { return code_; }

 private:
  FailureKind kind_;
  ErrorCode code_;
};

// A peer's text, cut to a few lines' length, with every byte outside printable ASCII written as \xNN.
std::string printable(std::string_view text);

}  // namespace herald::kafka

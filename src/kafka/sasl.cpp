#include "kafka/sasl.h"

#include <fmt/format.h>

#include "kafka/api.h"
#include "kafka/scram.h"

namespace herald::kafka {
namespace {

constexpr Api handshake_api{"SaslHandshake", 17, {1, 1}, false};
constexpr Api authenticate_api{"SaslAuthenticate", 36, {1, 1}, false};

struct Offer {
  ErrorCode error;
  std::vector<std::string> mechanisms;
};

Offer propose(Connection& connection, const std::string& mechanism) {
  return ask(connection, handshake_api, Writer(false).string(mechanism), [](Reader& reply) {
    Offer offer{reply.error()};
    const std::size_t count = reply.count();
    if (count > 100) throw Malformed("it lists over 100 mechanisms");
    while (offer.mechanisms.size() < count) offer.mechanisms.push_back(printable(reply.string()));
    return offer;
  });
}

// One round of the login: returns the server's next message.
std::string authenticate(Connection& connection, const Sasl& sasl, std::string_view message) {
  return ask(connection, authenticate_api, Writer(false).bytes(message), [&](Reader& reply) {
    Outcome outcome = reply.outcome();
    if (outcome.ok()) return std::string(reply.bytes());
    // A custom login module may quote what it was sent.
    if (outcome.message.find(sasl.password) != std::string::npos) outcome.message.clear();
    throw Failure(FailureKind::sasl_credentials,
                  {to_string(connection.address()),
                   fmt::format("the {} login was refused ({})", sasl.mechanism, describe(outcome))},
                  outcome.code);
  });
}

void log_in_with_scram(Connection& connection, const Sasl& sasl, Scram mechanism) {
  ScramExchange exchange(mechanism, sasl.username, sasl.password, to_base64(random_bytes(24)));
  const std::string challenge = authenticate(connection, sasl, exchange.first_message());
  try {
    if (!exchange.accepts(authenticate(connection, sasl, exchange.final_message(challenge)))) {
      throw Malformed("the server has not shown that it knows the password");
    }
  } catch (const Malformed& cause) {
    throw_malformed(connection, authenticate_api, cause);
  }
}

void log_in_with_token(Connection& connection, const Sasl& sasl) {
  if (authenticate(connection, sasl, "n,,\1auth=Bearer " + sasl.password + "\1\1").empty()) return;
  // A refusal comes as a challenge, and the error only once that is acknowledged.
  authenticate(connection, sasl, "\1");
  throw Failure(FailureKind::sasl_credentials, {to_string(connection.address()), "the token was refused"});
}

}  // namespace

void log_in(Connection& connection, const Sasl& sasl) {
  if ((sasl.username + sasl.password).find_first_of(std::string_view("\0\1", 2)) != std::string::npos) {
    throw Error({"SASL", "the user name or password holds a byte that SASL uses as a separator"});
  }
  const std::string where = to_string(connection.address());
  const Offer offer = propose(connection, sasl.mechanism);
  if (offer.error == ErrorCode::illegal_sasl_state) {
    throw Failure(FailureKind::sasl_not_enabled, {where, "the listener does not use SASL"}, offer.error);
  }
  if (offer.error == ErrorCode::unsupported_sasl_mechanism) {
    throw Failure(FailureKind::sasl_mechanism,
                  {where, fmt::format("the listener offers {}, not {}", fmt::join(offer.mechanisms, ", "),
                                      printable(sasl.mechanism))},
                  offer.error);
  }
  require({offer.error}, connection, handshake_api);

  if (sasl.mechanism == "PLAIN") {
    authenticate(connection, sasl, '\0' + sasl.username + '\0' + sasl.password);
  } else if (sasl.mechanism == "SCRAM-SHA-256") {
    log_in_with_scram(connection, sasl, Scram::sha_256);
  } else if (sasl.mechanism == "SCRAM-SHA-512") {
    log_in_with_scram(connection, sasl, Scram::sha_512);
  } else if (sasl.mechanism == "OAUTHBEARER") {
    log_in_with_token(connection, sasl);
  } else {
    throw Error({"SASL", "Herald does not speak " + printable(sasl.mechanism)});
  }
}

std::vector<std::string> sasl_mechanisms(Connection& connection) {
  return propose(connection, "HERALD-PROBE").mechanisms;
}

}  // namespace herald::kafka

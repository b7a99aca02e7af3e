#include "tools/doctor/prober.h"

#include <algorithm>
#include <charconv>

#include "kafka/configs.h"
#include "kafka/sasl.h"
#include "kafka/socket.h"
#include "tools/client/capacity.h"

namespace herald::doctor {
namespace {

using kafka::FailureKind;

// A broker describes only itself, and its refusal names it: "Unexpected broker id, expected 2 or ...".
int who_answers(kafka::Connection& connection, int expected) {
  const kafka::Outcome outcome =
      kafka::describe_configs(connection, {kafka::Resource::broker(expected)}, {"broker.id"}).front().outcome;
  if (outcome.ok()) return expected;
  constexpr std::string_view refusal = "Unexpected broker id, expected ";
  const auto found = outcome.message.find(refusal);
  if (found == std::string::npos) {
    throw kafka::Failure(FailureKind::rejected, {.cause = kafka::error_name(outcome.code)}, outcome.code);
  }
  const std::string_view digits = std::string_view(outcome.message).substr(found + refusal.size());
  int id = another_broker;
  std::from_chars(digits.begin(), digits.end(), id);
  return id;
}

}  // namespace

Prober::Prober(const kafka::Address& address, std::optional<int> id, const kafka::Settings& settings)
    : settings_(settings),
      deadline_(kafka::Clock::now() + settings.timeout),
      probe_{.address = address, .id = id, .tls = settings.tls.has_value()} {}

kafka::Connection Prober::open(const kafka::Settings& settings, Step& step) const {
  auto socket = std::make_unique<kafka::Socket>(probe_.address, deadline_);
  step = Step::tcp;
  socket->connect(probe_.ips);
  step = Step::tls;
  if (settings.tls) socket->secure(*settings.tls);
  step = Step::kafka;
  return {std::move(socket), settings};
}

kafka::Connection& Prober::in_time(kafka::Connection& connection) const {
  connection.set_timeout(std::chrono::ceil<std::chrono::milliseconds>(deadline_ - kafka::Clock::now()));
  return connection;
}

std::optional<Prober::Visit> Prober::visit() {
  bool greeted = false;
  try {
    probe_.ips = kafka::Socket(probe_.address, deadline_).resolve();
    kafka::Connection connection = open(settings_, probe_.reached);
    greeted = true;
    kafka::Metadata metadata = kafka::metadata(in_time(connection), kafka::no_topics);
    if (metadata.brokers.size() > client::most_brokers) {
      throw kafka::Failure(FailureKind::protocol, {.cause = "the metadata lists over 1000 brokers"});
    }
    probe_.cluster_id = kafka::printable(metadata.cluster_id);
    probe_.reached = Step::done;
    return Visit{std::move(connection), std::move(metadata.brokers)};
  } catch (const kafka::Failure& failure) {
    probe_.failure = failure.kind();
    probe_.detail = failure.problem().cause;
  }
  look_closer(greeted);
  if (probe_.failure == FailureKind::tls_client_certificate) probe_.reached = Step::tls;
  return std::nullopt;
}

// Sends no credentials, so it may talk to a peer that it has not verified.
std::optional<FailureKind> Prober::outcome_with(const std::optional<kafka::Tls>& tls) const {
  try {
    Step step{};
    open({.tls = tls, .largest_reply = settings_.largest_reply}, step);
    return std::nullopt;
  } catch (const kafka::Failure& failure) {
    return failure.kind();
  }
}

// Kafka hangs up on most mistakes without a word, so try what the listener might want instead.
void Prober::look_closer(bool greeted) {
  const auto conclude = [&](FailureKind kind, const char* detail) {
    probe_.failure = kind;
    probe_.detail = detail;
  };
  const kafka::Tls unverified{.verify_name = false, .verify_chain = false};
  const FailureKind kind = *probe_.failure;
  if (kind == FailureKind::tls_not_spoken) {
    const auto plain = outcome_with(std::nullopt);
    if (!plain) return conclude(kind, "the listener speaks plaintext, not TLS");
    if (plain == FailureKind::http) return conclude(*plain, "an HTTP server answers, not Kafka");
    probe_.failure = plain == FailureKind::protocol ? FailureKind::protocol : FailureKind::closed;
  } else if (kind == FailureKind::tls_untrusted || kind == FailureKind::tls_wrong_name ||
             (kind == FailureKind::closed && !greeted && !settings_.tls)) {
    const auto secured = outcome_with(unverified);
    if (secured == FailureKind::http) return conclude(*secured, "an HTTPS server answers, not Kafka");
    if (kind == FailureKind::closed && (!secured || secured == FailureKind::tls_client_certificate)) {
      conclude(FailureKind::tls_required, "the listener expects TLS");
    }
  } else if (kind == FailureKind::closed && greeted && !settings_.sasl) {
    try {
      Step step{};
      kafka::Connection connection = open(settings_, step);
      probe_.mechanisms = kafka::sasl_mechanisms(in_time(connection));
      if (!probe_.mechanisms.empty()) probe_.detail = "the listener requires a SASL login";
    } catch (const kafka::Failure& failure) {
      probe_.detail = failure.problem().cause;
    }
  }
}

void Prober::identify(Visit& visit) {
  const int expected = probe_.id ? *probe_.id : visit.brokers.front().id;
  const auto self = std::ranges::find(visit.brokers, expected, &kafka::Node::id);
  if (self != visit.brokers.end()) probe_.own_address = self->address;
  try {
    probe_.answered_as.insert(who_answers(in_time(visit.connection), expected));
    // A balancer shows itself only over several connections.
    for (int again = 0; again < 3 && visit.brokers.size() > 1 && probe_.answered_as.size() == 1; ++again) {
      Step step{};
      kafka::Connection connection = open(settings_, step);
      probe_.answered_as.insert(who_answers(in_time(connection), expected));
    }
  } catch (const kafka::Failure& failure) {
    if (probe_.answered_as.empty()) probe_.identity_unknown = failure.problem().cause;
  }
}

}  // namespace herald::doctor

#include <fmt/core.h>

#include "kafka/configs.h"
#include "operator/survey.h"

namespace herald::controller {
namespace {

constexpr std::chrono::seconds probe_timeout{2};

// Throws if the address does not lead to this broker.
std::string identify(const cluster::SurveyRequest::Probe& probe) {
  const kafka::Address address{probe.endpoint.host, static_cast<std::uint16_t>(probe.endpoint.port)};
  std::string confirmed = fmt::format("broker {} answers", probe.id);
  kafka::Settings settings{.timeout = probe_timeout};
  if (probe.tls) {
    const std::string presented = kafka::probe_certificate(address, address.host, probe_timeout);
    const std::string subject = pki::inspect(presented).subject;
    if (!probe.certificate.empty() && subject != pki::inspect(probe.certificate).subject) {
      throw Error({.cause = "it leads to " + kafka::printable(subject)});
    }
    if (!pki::covers(presented, address.host))
      throw Error({.cause = "the certificate there lacks this name"});
    if (!probe.certificate.empty()) return confirmed;
    if (probe.authenticated)
      return "the certificate has this name; which broker answers cannot be told without credentials";
    settings.tls = kafka::Tls{.verify_name = false, .verify_chain = false};
  }
  kafka::Connection connection(address, settings);
  constexpr const char* unconfirmed = "Kafka answers; which broker cannot be told without credentials";
  if (probe.authenticated) return unconfirmed;
  const auto outcome =
      kafka::describe_configs(connection, {kafka::Resource::broker(probe.id)}, {"node.id"}).at(0).outcome;
  if (outcome.code == kafka::ErrorCode::invalid_request) throw Error({.cause = "it leads to another broker"});
  return outcome.ok() ? confirmed : unconfirmed;
}

}  // namespace

cluster::Reachability try_address(const cluster::SurveyRequest::Probe& probe) {
  try {
    return {to_string(probe.endpoint), true, identify(probe)};
  } catch (const Error& error) {
    return {to_string(probe.endpoint), false, error.problem().cause};
  }
}

}  // namespace herald::controller

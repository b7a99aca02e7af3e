#include "tools/doctor/failures.h"

#include <fmt/format.h>

#include "tools/doctor/hosts.h"

namespace herald::doctor {
namespace {

constexpr const char* advertise_another =
    "Give such clients a listener of their own whose advertised.listeners entry they can reach, or come in "
    "through herald forward.";

Finding explain_name(const Probe& probe) {
  const std::string subject = subject_of(probe);
  if (is_internal_name(probe.address.host)) {
    return {
        "internal-name",
        subject + ", a name that resolves only inside its own cluster or container network, and not here.",
        probe.id ? advertise_another
                 : "Use an address meant for outside clients, or come in through herald forward."};
  }
  return {"unknown-name", fmt::format("{}, but {}.", subject, probe.detail),
          probe.id ? "Create the DNS record, or correct the host in advertised.listeners."
                   : "Check the spelling, and that this machine uses the DNS server that knows the name."};
}

Finding explain_route(const Probe& probe) {
  const bool hidden = !probe.ips.empty() && is_private(probe.ips.front());
  return {"unroutable",
          fmt::format("{}, which cannot be reached from here: {}.", subject_of(probe),
                      hidden ? probe.ips.front() + " is a private address, or a firewall is in the way"
                             : "there is no route to it, or a firewall drops the traffic"),
          probe.id ? std::string("Open the firewall if the address is right. ") + advertise_another
                   : "Check the address, the route to it (a VPN?) and the firewall."};
}

Finding explain_refusal(const Probe& probe, const Probe* entry) {
  const std::string cause = subject_of(probe) + ", but nothing listens on that port.";
  if (!probe.id)
    return {"closed-port", cause, "Check the port, and that Kafka runs and binds this interface."};
  if (is_loopback(entry->ips)) {
    return {"closed-port",
            cause + " The bootstrap address may be a forwarded or published port that covers only itself.",
            "Publish the port that the broker advertises, advertise the one that is published, or use herald "
            "forward, which carries every broker."};
  }
  return {"closed-port", cause,
          "Advertise the port that really leads to this broker (the published or node port, not the "
          "container's), "
          "and check that its listener binds that interface."};
}

}  // namespace

std::string subject_of(const Probe& probe) {
  const std::string address = kafka::to_string(probe.address);
  return probe.id ? fmt::format("Broker {} advertises {}", *probe.id, address)
                  : "The bootstrap address is " + address;
}

Finding explain_failure(const Probe& probe, const Probe* entry) {
  using enum kafka::FailureKind;
  const auto finding = [&](const char* code, std::string fix) {
    return Finding{code, fmt::format("{}, but {}.", subject_of(probe), probe.detail), std::move(fix)};
  };
  if (!probe.mechanisms.empty()) {
    return finding("sasl-required",
                   fmt::format("Give --config a file with security.protocol={}, credentials and a "
                               "sasl.mechanism that the listener offers: {}.",
                               probe.tls ? "SASL_SSL" : "SASL_PLAINTEXT", fmt::join(probe.mechanisms, ", ")));
  }
  // The settings did for the bootstrap address, so a broker that wants others is the odd one out.
  const auto mismatch = [&](const char* code, const char* client_fix) {
    return finding(
        code, probe.id ? "Advertise the port of the same listener as the bootstrap address, and give that "
                         "listener the same security settings on every broker."
                       : client_fix);
  };
  switch (*probe.failure) {
    case dns:
      return explain_name(probe);
    case refused:
      return explain_refusal(probe, entry);
    case unreachable:
      return explain_route(probe);
    case timeout:
      if (probe.reached == Step::tcp) return explain_route(probe);
      return finding(
          "silent",
          "Check that the port leads to a running broker, or allow a slow one more with --timeout.");
    case closed:
      return finding(
          "hung-up",
          "Check that a proxy or balancer there has a broker behind it (for this name, if it routes by "
          "SNI), and look in the broker's log for the reason.");
    case http:
      return finding(
          "http-server",
          "Use Kafka's own port. An ingress or proxy in between must pass TCP or TLS through untouched.");
    case tls_required:
      return mismatch("tls-required",
                      "Give --config a file with security.protocol=SSL (SASL_SSL with a login).");
    case tls_not_spoken:
      return mismatch("plaintext-listener",
                      "Use the port of a TLS listener, or set security.protocol=PLAINTEXT (SASL_PLAINTEXT "
                      "with a login).");
    case tls_untrusted:
      return finding(
          "certificate-untrusted",
          "Name its authority in ssl.truststore.location or ssl.ca.location, and have the broker send any "
          "intermediate certificates.");
    case tls_expired:
      return finding("certificate-expired",
                     "Renew the broker's certificate, unless this machine's clock is wrong.");
    case tls_wrong_name:
      return finding("certificate-name",
                     fmt::format("Add {} to the certificate's alternative names, or {} a name that it has.",
                                 kafka::printable(probe.address.host), probe.id ? "advertise" : "dial"));
    case tls_client_certificate:
      return finding(
          "client-certificate",
          "Set ssl.keystore.location (or ssl.certificate.location and ssl.key.location) to a valid "
          "certificate from an authority that the broker trusts.");
    case tls_other:
      return finding("tls-failed",
                     "Check that the listener allows TLS 1.2 or 1.3, and has a key and a certificate.");
    case sasl_not_enabled:
      return mismatch("sasl-not-enabled",
                      "Use the port of a SASL listener, or drop SASL_ from security.protocol.");
    case sasl_mechanism:
      return mismatch("sasl-mechanism", "Set sasl.mechanism to one that the listener offers.");
    case sasl_credentials:
      return finding(
          "wrong-credentials",
          "Check the user name and password, or the token, and that the user exists for this mechanism.");
    case unsupported:
      return finding("not-a-broker",
                     "Use the port of a broker's listener, not a controller's, on Kafka 2.8 or later.");
    case protocol:
    case rejected:
      break;
  }
  return finding("not-kafka", "Check that the port is that of a Kafka broker, 2.8 or later.");
}

}  // namespace herald::doctor

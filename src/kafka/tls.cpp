#include "kafka/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/address.h"
#include "pki/x509.h"

namespace herald::kafka {
namespace {

void trust(SSL* session, const std::string& authorities) {
  const pki::Owned<X509_STORE, X509_STORE_free> store(X509_STORE_new());
  if (authorities.empty()) {
    X509_STORE_set_default_paths(store.get());
  } else {
    for (const auto& certificate : pki::read_chain(authorities, "TLS authorities")) {
      X509_STORE_add_cert(store.get(), certificate.get());
    }
  }
  SSL_set1_verify_cert_store(session, store.get());
  // Like Java, trust whatever the user listed, be it a root or not.
  X509_VERIFY_PARAM_set_flags(SSL_get0_param(session), X509_V_FLAG_PARTIAL_CHAIN);
}

void identify(SSL* session, const Tls& tls) {
  const auto chain = pki::read_chain(tls.certificate, "TLS client certificate");
  const auto key = pki::read_key(tls.key, "TLS client key");
  if (SSL_use_cert_and_key(session, chain[0].get(), key.get(), nullptr, 1) != 1) {
    throw Error({"TLS client certificate", "it is too weak, or does not match its key"});
  }
  for (std::size_t i = 1; i < chain.size(); ++i) SSL_add1_chain_cert(session, chain[i].get());
}

std::string names_in(const X509* certificate) {
  const pki::Owned<GENERAL_NAMES, GENERAL_NAMES_free> names(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
  return pki::printed([&](BIO* out) {
    if (!names) X509_NAME_print_ex(out, X509_get_subject_name(certificate), 0, XN_FLAG_RFC2253);
    for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
      if (i > 0) BIO_puts(out, ", ");
      GENERAL_NAME_print(out, sk_GENERAL_NAME_value(names.get(), i));
    }
    return 0;
  });
}

std::string time_text(const ASN1_TIME* time) {
  return pki::printed([&](BIO* out) { return ASN1_TIME_print_ex(out, time, ASN1_DTFLGS_ISO8601); });
}

}  // namespace

TlsClient::TlsClient(SSL* session, const Tls& tls, const std::string& host)
    : name_(tls.server_name.empty() ? host : tls.server_name),
      verify_chain_(tls.verify_chain),
      has_certificate_(!tls.certificate.empty()) {
  SSL_set_min_proto_version(session, TLS1_2_VERSION);
  if (verify_chain_) trust(session, tls.authorities);
  if (has_certificate_) identify(session, tls);

  if (name_.ends_with('.')) name_.pop_back();
  if (address_bytes(name_).empty()) SSL_set_tlsext_host_name(session, name_.c_str());
  // To OpenSSL an empty name means any, and one with a leading dot means any below it.
  if (tls.verify_name && (!is_host(name_) || name_[0] == '.' || SSL_set1_host(session, name_.c_str()) != 1)) {
    throw Failure(FailureKind::tls_wrong_name, {printable(name_), "no certificate can have this name"});
  }

  SSL_set_verify(session, SSL_VERIFY_PEER, nullptr);
  const auto verify = [](X509_STORE_CTX* chain, void* client) {
    auto& self = *static_cast<TlsClient*>(client);
    self.peer_certificate_ = pki::to_pem(pki::X509Certificate(X509_dup(X509_STORE_CTX_get0_cert(chain))));
    if (!self.verify_chain_ || X509_verify_cert(chain) == 1) return 1;
    self.verdict_ = X509_STORE_CTX_get_error(chain);
    return 0;
  };
  SSL_CTX_set_cert_verify_callback(SSL_get_SSL_CTX(session), verify, this);
  const auto note_request = [](SSL*, void* client) {
    static_cast<TlsClient*>(client)->certificate_requested_ = true;
    return 1;
  };
  SSL_set_cert_cb(session, note_request, this);
  ERR_clear_error();
}

TlsClient::Cause TlsClient::explain_verdict() const {
  const auto leaf = std::move(pki::read_chain(peer_certificate_).front());
  switch (verdict_) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return {FailureKind::tls_wrong_name, fmt::format("the certificate lacks the name {}; it has {}", name_,
                                                       printable(names_in(leaf.get())))};
    case X509_V_ERR_CERT_HAS_EXPIRED: {
      const ASN1_TIME* end = X509_get0_notAfter(leaf.get());
      return {FailureKind::tls_expired, X509_cmp_current_time(end) < 0
                                            ? "the certificate expired on " + time_text(end)
                                            : "the certificate's authority has expired"};
    }
    case X509_V_ERR_CERT_NOT_YET_VALID:
      return {FailureKind::tls_expired,
              "the certificate or its authority is not valid yet; the former starts on " +
                  time_text(X509_get0_notBefore(leaf.get()))};
    default:
      const std::string issuer = pki::printed([&](BIO* out) {
        return X509_NAME_print_ex(out, X509_get_issuer_name(leaf.get()), 0, XN_FLAG_RFC2253);
      });
      return {FailureKind::tls_untrusted,
              fmt::format("the certificate, issued by {}, is not trusted ({})", printable(issuer),
                          X509_verify_cert_error_string(verdict_))};
  }
}

std::optional<TlsClient::Cause> TlsClient::explain(unsigned long error, bool handshaking) const {
  if (verdict_ != X509_V_OK) return explain_verdict();
  if (certificate_requested_) {
    return Cause{FailureKind::tls_client_certificate, has_certificate_
                                                          ? "the listener refused the client's certificate"
                                                          : "the listener requires a client certificate"};
  }
  const int reason = ERR_GET_REASON(error);
  const bool garbled = reason == SSL_R_WRONG_VERSION_NUMBER || reason == SSL_R_PACKET_LENGTH_TOO_LONG;
  if (handshaking && peer_certificate_.empty() && (error == 0 || garbled)) {
    return Cause{FailureKind::tls_not_spoken, error == 0 ? "the other side hung up on the TLS handshake"
                                                         : "the answer to the TLS handshake was not TLS"};
  }
  if (error == 0) return std::nullopt;
  const char* text = ERR_reason_error_string(error);
  return Cause{FailureKind::tls_other, fmt::format("TLS failed ({})", text ? text : "no reason given")};
}

}  // namespace herald::kafka

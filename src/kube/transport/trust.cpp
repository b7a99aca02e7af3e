#include "kube/transport/trust.h"

#include <openssl/ssl.h>

#include "base/address.h"

namespace herald::kube {

Trust::Trust(const std::string& authorities, std::string server_name, bool skip_verification)
    : server_name_(std::move(server_name)), skip_verification_(skip_verification) {
  if (authorities.empty()) {
    if (!skip_verification) X509_STORE_set_default_paths(store_.get());
    return;
  }
  for (const auto& each : pki::read_chain(authorities, "the cluster's certificate authority")) {
    X509_STORE_add_cert(store_.get(), each.get());
  }
  // As in Go, an authority need not be a root.
  X509_STORE_set_flags(store_.get(), X509_V_FLAG_PARTIAL_CHAIN);
}

void Trust::configure(SSL_CTX* context, const pki::KeyPair& pair) {
  // Replaced, not added to: cpprestsdk has loaded the system's authorities.
  SSL_CTX_set1_cert_store(context, store_.get());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(context, verify, this);

  X509_VERIFY_PARAM* wanted = SSL_CTX_get0_param(context);
  X509_VERIFY_PARAM_set_hostflags(wanted, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
  const bool named = address_bytes(server_name_).empty()
                         ? X509_VERIFY_PARAM_set1_host(wanted, server_name_.data(), server_name_.size()) == 1
                         : X509_VERIFY_PARAM_set1_ip_asc(wanted, server_name_.c_str()) == 1;
  pki::require(named && !server_name_.empty(), "set the server's name");

  if (pair.certificate.empty()) return;
  const auto chain = pki::read_chain(pair.certificate);
  pki::require(SSL_CTX_use_certificate(context, chain.front().get()) == 1 &&
                   SSL_CTX_use_PrivateKey(context, pki::read_key(pair.key).get()) == 1,
               "use the client certificate");
  for (std::size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(context, chain[i].get());
}

int Trust::verify(X509_STORE_CTX* chain, void* self) {
  auto* trust = static_cast<Trust*>(self);
  if (trust->skip_verification_) return 1;
  // OpenSSL's verdict in place of cpprestsdk's, which accepts a common name that the alternative names
  // contradict.
  X509_STORE_CTX_set_verify_cb(chain, [](int ok, X509_STORE_CTX*) { return ok; });
  const bool accepted = X509_verify_cert(chain) == 1;
  trust->verdict_ = X509_STORE_CTX_get_error(chain);
  return accepted ? 1 : 0;
}

std::string Trust::objection() const {
  const int verdict = verdict_;
  if (verdict == X509_V_OK) return {};
  if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH) {
    return "its certificate is not for " + server_name_;
  }
  return std::string("its certificate is not trusted: ") + X509_verify_cert_error_string(verdict);
}

}  // namespace herald::kube

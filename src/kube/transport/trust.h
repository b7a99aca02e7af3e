#pragma once

#include <atomic>
#include <string>

#include "pki/certificate.h"
#include "pki/x509.h"

namespace herald::kube {

// Whom a TLS client accepts. Must outlive the handshakes of the contexts that it configures.
class Trust {
 public:
  // Empty `authorities` stand for the system's. Throws Error.
  Trust(const std::string& authorities, std::string server_name, bool skip_verification);

  // `pair` is the client's, and may be empty.
  void configure(SSL_CTX* context, const pki::KeyPair& pair);

  const std::string& server_name() const { return server_name_; }
  // Why the last certificate seen was refused; empty if it was not.
  std::string objection() const;

 private:
  static int verify(X509_STORE_CTX* chain, void* self);

  pki::Owned<X509_STORE, X509_STORE_free> store_{X509_STORE_new()};
  std::string server_name_;
  bool skip_verification_;
  std::atomic<int> verdict_ = X509_V_OK;
};

}  // namespace herald::kube

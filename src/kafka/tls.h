#pragma once

#include <optional>
#include <string>

#include "kafka/failure.h"
#include "kafka/settings.h"

struct ssl_st;

namespace herald::kafka {

// Sets up one OpenSSL session and watches its handshake, so that it can say why that failed.
class TlsClient {
 public:
  // Throws Error for unusable certificates or keys.
  TlsClient(ssl_st* session, const Tls& tls, const std::string& host);
  TlsClient(const TlsClient&) = delete;
  TlsClient& operator=(const TlsClient&) = delete;

  const std::string& peer_certificate() const { return peer_certificate_; }

  struct Cause {
    FailureKind kind;
    std::string text;
  };
  // For a failure before any data has arrived. `error` is OpenSSL's, or 0 if the peer just hung up.
  std::optional<Cause> explain(unsigned long error, bool handshaking) const;

 private:
  Cause explain_verdict() const;

  std::string name_;
  bool verify_chain_;
  bool has_certificate_;
  bool certificate_requested_ = false;
  int verdict_ = 0;  // X509_V_OK
  std::string peer_certificate_;
};

}  // namespace herald::kafka

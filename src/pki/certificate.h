#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

// Reading certificates. All values are PEM; of a chain, the first certificate is meant. What cannot be read
// throws Error.
namespace herald::pki {

using Time = std::chrono::system_clock::time_point;

struct KeyPair {
  std::string certificate;  // the leaf first, then any chain
  std::string key;          // PKCS#8, not encrypted
  bool operator==(const KeyPair&) const = default;
};

struct CertificateInfo {
  std::string subject;             // as Kafka names the principal: "CN=broker-0,O=herald"
  std::vector<std::string> names;  // DNS names and IP addresses, in the certificate's order
  Time not_before;
  Time not_after;           // no later than the year 2200
  std::string fingerprint;  // SHA-256 of the DER form, in lower-case hex
  bool authority = false;
  bool operator==(const CertificateInfo&) const = default;
};

CertificateInfo inspect(std::string_view certificate);

// Each certificate in the text, in standard form. Empty if there is none.
std::vector<std::string> split_bundle(std::string_view bundle);

// Whether the chain leads to one of the authorities in a bundle. Dates are not considered.
bool signed_by(std::string_view certificate, std::string_view authorities);

// Whether a client that dials this host name or IP address accepts the certificate's alternative names.
bool covers(std::string_view certificate, std::string_view host);

// A user's pair in the one form that Kafka reads. Takes PKCS#1, PKCS#8 and SEC1 keys, chains in any order,
// CRLF and text around the blocks. Throws Error, naming `where`, if it is unreadable, encrypted or
// mismatched.
KeyPair normalise(std::string_view certificates, std::string_view key, const std::string& where);

}  // namespace herald::pki

#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "pki/certificate.h"

// Issuing certificates. Keys are ECDSA P-256. Validity starts `clock_allowance` before `now`.
namespace herald::pki {

inline constexpr std::chrono::minutes clock_allowance{5};

struct Subject {
  std::string common_name;
  std::string organization;  // may be empty
};

KeyPair make_authority(const Subject& subject, std::chrono::seconds lifetime, Time now);

// An authority, read once: in OpenSSL 3.0 that costs more than making a key and signing.
class Issuer {
 public:
  explicit Issuer(const KeyPair& authority);

  // A certificate for both server and client use, with a new key, that ends no later than the authority.
  // `names` are DNS names, wildcards and IP addresses; repeats are dropped. The authority is not appended.
  KeyPair issue(const Subject& subject, const std::vector<std::string>& names, std::chrono::seconds lifetime,
                Time now) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

// A name as inspect() reports it once issued: lower case, and IPv6 addresses in their shortest form.
std::string canonical_name(std::string_view name);

}  // namespace herald::pki

#pragma once

#include <map>
#include <optional>
#include <string>

#include "cluster/objects.h"
#include "pki/authority.h"

namespace herald::cluster {

// An authority is replaced in three steps, so that trust never breaks: the next one is trusted, then it
// signs, then the previous one is no longer trusted.
struct Authority {
  struct Generation {
    pki::KeyPair pair;  // without a key if only the certificate could be recovered
    Moment made;
    Moment expires;
    mutable std::optional<pki::Issuer> read;

    // Read on first use, as most passes issue nothing.
    const pki::Issuer& issuer() const { return read ? *read : read.emplace(pair); }
  };

  Generation current;
  Generation next;
  std::string previous;
  Moment changed;
  std::string request;  // the last request for a rotation that was taken up

  std::string bundle() const { return current.pair.certificate + next.pair.certificate + previous; }
  bool rotating() const { return !next.pair.certificate.empty() || !previous.empty(); }
};

using Authorities = std::map<std::string, Authority>;

inline constexpr const char* internal_authority = "internal";    // between Kafka's nodes, and for Herald
inline constexpr const char* listeners_authority = "listeners";  // what brokers show to clients
inline constexpr const char* clients_authority = "clients";      // what clients show to brokers

struct Renewal {
  std::string name;  // for the subject
  std::chrono::seconds lifetime;
  std::chrono::seconds overlap;  // the least time between steps, for those who copy the bundle
  bool taken_up = false;         // every node has loaded what the last step gave it
  std::string request;
};

// Makes the authority if there is none, and takes its next step if that is due.
void renew(Authority& authority, const Renewal& renewal, Moment now);

// After two thirds of its life, or of the life that is wanted now if that is shorter.
bool is_due(Moment made, Moment expires, std::chrono::seconds lifetime, Moment now);

StringMap write_authorities(const Authorities& authorities);
Authorities read_authorities(const StringMap& secret);

}  // namespace herald::cluster

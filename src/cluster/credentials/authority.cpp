#include "cluster/credentials/authority.h"

#include "base/hash.h"
#include "cluster/moment_json.h"

namespace herald::pki {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(KeyPair, certificate, key)
}

namespace herald::cluster {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Authority::Generation, pair, made, expires)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Authority, current, next, previous, changed, request)

namespace {

Authority::Generation make_generation(const Renewal& renewal, Moment now) {
  // Two generations are trusted at once, and verifiers tell them apart by subject.
  const std::string name = renewal.name + " " + listeners::digest(random_bytes(16));
  return {pki::make_authority({name, "Herald"}, renewal.lifetime, now), now, now + renewal.lifetime};
}

}  // namespace

bool is_due(Moment made, Moment expires, std::chrono::seconds lifetime, Moment now) {
  return now >= made + std::min(expires - made, lifetime) * 2 / 3;
}

void renew(Authority& authority, const Renewal& renewal, Moment now) {
  auto& [current, next, previous, changed, request] = authority;
  if (current.pair.certificate.empty()) {
    current = make_generation(renewal, now);
    request = renewal.request;
  } else if (!authority.rotating()) {
    const bool asked = !renewal.request.empty() && renewal.request != request;
    if (!asked && !current.pair.key.empty() && !is_due(current.made, current.expires, renewal.lifetime, now))
      return;
    next = make_generation(renewal, now);
    if (asked) request = renewal.request;
    changed = now;
  } else if ((renewal.taken_up && now >= changed + renewal.overlap) || now >= current.expires) {
    previous.clear();
    if (!next.pair.certificate.empty())
      previous = std::exchange(current, std::exchange(next, {})).pair.certificate;
    changed = now;
  }
}

StringMap write_authorities(const Authorities& authorities) {
  StringMap secret;
  for (const auto& [name, authority] : authorities) secret[name] = dump(authority);
  return secret;
}

Authorities read_authorities(const StringMap& secret) {
  Authorities authorities;
  for (const auto& [name, text] : secret) {
    if (Json::accept(text)) authorities[name] = Json::parse(text).get<Authority>();
  }
  return authorities;
}

}  // namespace herald::cluster

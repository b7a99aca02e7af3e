#include "pki/authority.h"

#include <fmt/core.h>
#include <openssl/ec.h>

#include <algorithm>
#include <set>

#include "base/address.h"
#include "base/error.h"
#include "base/strings.h"
#include "pki/x509.h"

namespace herald::pki {
namespace {

struct Draft {
  X509Certificate certificate{X509_new()};
  PrivateKey key{EVP_EC_gen("P-256")};
};

void add_attribute(X509_NAME* name, int type, const std::string& value) {
  if (value.empty()) return;
  // A fixed string type skips OpenSSL's limit of 64 characters, which Kubernetes names can pass and which
  // TLS clients do not enforce.
  const auto* bytes = reinterpret_cast<const unsigned char*>(value.data());
  require(
      X509_NAME_add_entry_by_NID(name, type, V_ASN1_UTF8STRING, bytes, static_cast<int>(value.size()), -1, 0),
      "set a subject");
}

// X509_set_pubkey would encode the key and decode it again, which takes longer than the rest of the work.
bool set_public_key(X509* certificate, EVP_PKEY* key) {
  unsigned char* point = nullptr;
  const auto size = static_cast<int>(EVP_PKEY_get1_encoded_public_key(key, &point));
  return size > 0 &&
         X509_PUBKEY_set0_param(X509_get_X509_PUBKEY(certificate), OBJ_nid2obj(NID_X9_62_id_ecPublicKey),
                                V_ASN1_OBJECT, OBJ_nid2obj(NID_X9_62_prime256v1), point, size) == 1;
}

Draft make_draft(const Subject& subject, Time now, Time end) {
  Draft draft;
  require(draft.certificate && draft.key, "make a key");
  X509* certificate = draft.certificate.get();
  add_attribute(X509_get_subject_name(certificate), NID_organizationName, subject.organization);
  add_attribute(X509_get_subject_name(certificate), NID_commonName, subject.common_name);
  const Owned<BIGNUM, BN_free> serial(BN_new());
  require(
      X509_set_version(certificate, X509_VERSION_3) &&
          BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
          BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) &&
          ASN1_TIME_set(X509_getm_notBefore(certificate), Time::clock::to_time_t(now - clock_allowance)) &&
          ASN1_TIME_set(X509_getm_notAfter(certificate), Time::clock::to_time_t(end)) &&
          set_public_key(certificate, draft.key.get()),
      "draft a certificate");
  return draft;
}

Time end_of(std::chrono::seconds lifetime, Time now) {
  // Much more would overflow Time.
  constexpr std::chrono::seconds longest = std::chrono::years(150);
  return now + std::min(lifetime, longest);
}

// Built as a structure: in OpenSSL's text form a comma in a name would start another.
void add_alternative_names(X509* certificate, const std::vector<std::string>& names) {
  if (names.empty()) return;
  const Owned<GENERAL_NAMES, GENERAL_NAMES_free> all(GENERAL_NAMES_new());
  std::set<std::string> seen;
  for (const auto& given : names) {
    const std::string name = canonical_name(given);
    if (!seen.insert(name).second) continue;
    const bool address = !address_bytes(name).empty();
    const std::string_view labels = std::string_view(name).substr(name.starts_with("*.") ? 2 : 0);
    if (!address && (labels.empty() || labels.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") !=
                                           std::string_view::npos)) {
      throw Error({fmt::format("certificate name '{}'", given), "not a host name or an IP address",
                   "use letters, digits, '-' and '.', without a port"});
    }
    GENERAL_NAME* entry =
        a2i_GENERAL_NAME(nullptr, nullptr, nullptr, address ? GEN_IPADD : GEN_DNS, name.c_str(), 0);
    require(entry && sk_GENERAL_NAME_push(all.get(), entry) > 0, "add a name");
  }
  require(X509_add1_ext_i2d(certificate, NID_subject_alt_name, all.get(), 0, X509V3_ADD_DEFAULT) == 1,
          "add names");
}

KeyPair sign(const Draft& draft, X509* issuer, EVP_PKEY* issuer_key,
             std::vector<std::pair<int, const char*>> extensions) {
  X509* certificate = draft.certificate.get();
  require(X509_set_issuer_name(certificate, X509_get_subject_name(issuer)), "set an issuer");
  // Key identifiers tell an authority from its successor of the same name.
  extensions.emplace_back(NID_subject_key_identifier, "hash");
  if (issuer != certificate) extensions.emplace_back(NID_authority_key_identifier, "keyid,issuer");
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [type, value] : extensions) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, type, value));
    require(extension && X509_add_ext(certificate, extension.get(), -1), "add an extension");
  }
  require(X509_sign(certificate, issuer_key, EVP_sha256()) > 0, "sign a certificate");
  return {to_pem(draft.certificate), to_pem(draft.key)};
}

}  // namespace

KeyPair make_authority(const Subject& subject, std::chrono::seconds lifetime, Time now) {
  const Draft draft = make_draft(subject, now, end_of(lifetime, now));
  return sign(draft, draft.certificate.get(), draft.key.get(),
              {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
               {NID_key_usage, "critical,keyCertSign,cRLSign"}});
}

struct Issuer::Parts {
  X509Certificate certificate;
  PrivateKey key;
};

Issuer::Issuer(const KeyPair& authority) {
  const std::string where = "the authority";
  auto chain = read_chain(authority.certificate, where);
  PrivateKey key = read_key(authority.key, where);
  X509Certificate certificate = std::move(*find_owner(chain, key, where));
  parts_ = std::make_shared<Parts>(Parts{std::move(certificate), std::move(key)});
}

KeyPair Issuer::issue(const Subject& subject, const std::vector<std::string>& names,
                      std::chrono::seconds lifetime, Time now) const {
  X509* issuer = parts_->certificate.get();
  const Draft draft = make_draft(subject, now, end_of(lifetime, now));
  const ASN1_TIME* latest = X509_get0_notAfter(issuer);
  if (ASN1_TIME_compare(latest, X509_get0_notAfter(draft.certificate.get())) < 0)
    require(X509_set1_notAfter(draft.certificate.get(), latest), "draft a certificate");
  add_alternative_names(draft.certificate.get(), names);
  return sign(draft, issuer, parts_->key.get(),
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "serverAuth,clientAuth"}});
}

std::string canonical_name(std::string_view name) {
  if (const std::string address = address_bytes(name); !address.empty()) return address_text(address);
  return lower_case(name.ends_with('.') ? name.substr(0, name.size() - 1) : name);
}

}  // namespace herald::pki

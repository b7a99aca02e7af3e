#include "pki/certificate.h"

#include <fmt/core.h>
#include <openssl/err.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/address.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/strings.h"
#include "pki/x509.h"

namespace herald::pki {
namespace {

constexpr std::size_t longest_chain = 32;

std::string_view bytes_of(const ASN1_STRING* text) {
  return {reinterpret_cast<const char*>(text->data), static_cast<std::size_t>(text->length)};
}

std::string attribute_as_java_prints_it(const X509_NAME_ENTRY* attribute) {
  // Java knows only these keywords. Any other type is its number, and the value's encoding in hex.
  static const std::map<int, const char*> keywords = {
      {NID_commonName, "CN"},          {NID_countryName, "C"},      {NID_localityName, "L"},
      {NID_stateOrProvinceName, "ST"}, {NID_organizationName, "O"}, {NID_organizationalUnitName, "OU"},
      {NID_streetAddress, "STREET"},   {NID_domainComponent, "DC"}, {NID_userId, "UID"}};
  const ASN1_OBJECT* type = X509_NAME_ENTRY_get_object(attribute);
  const auto value = [attribute](unsigned long flags) {
    return printed(
        [&](BIO* out) { return ASN1_STRING_print_ex(out, X509_NAME_ENTRY_get_data(attribute), flags); });
  };
  const auto keyword = keywords.find(OBJ_obj2nid(type));
  if (keyword == keywords.end()) {
    std::array<char, 128> number{};
    OBJ_obj2txt(number.data(), number.size(), type, 1);
    return fmt::format("{}={}", number.data(),
                       lower_case(value(ASN1_STRFLGS_DUMP_ALL | ASN1_STRFLGS_DUMP_DER)));
  }
  std::string text = fmt::format("{}=", keyword->second);
  const std::string escaped = value(ASN1_STRFLGS_ESC_2253 | ASN1_STRFLGS_UTF8_CONVERT);
  for (std::size_t i = 0; i < escaped.size(); ++i) {
    // Java escapes these two everywhere; OpenSSL only a leading '#'.
    if (escaped[i] == '=' || (escaped[i] == '#' && (i != 1 || escaped[0] != '\\'))) text += '\\';
    text += escaped[i];
  }
  return text;
}

std::string subject_as_java_prints_it(const X509_NAME* name) {
  std::map<int, std::string, std::greater<>> parts;
  for (int i = 0; i < X509_NAME_entry_count(name); ++i) {
    const X509_NAME_ENTRY* attribute = X509_NAME_get_entry(name, i);
    std::string& part = parts[X509_NAME_ENTRY_set(attribute)];
    part += (part.empty() ? "" : "+") + attribute_as_java_prints_it(attribute);
  }
  std::string text;
  for (const auto& [position, part] : parts) text += (text.empty() ? "" : ",") + part;
  return text;
}

std::vector<std::string> alternative_names(const X509* certificate) {
  const Owned<GENERAL_NAMES, GENERAL_NAMES_free> all(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
  std::vector<std::string> names;
  for (int i = 0; i < sk_GENERAL_NAME_num(all.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(all.get(), i);
    if (name->type == GEN_DNS) names.emplace_back(bytes_of(name->d.dNSName));
    if (name->type == GEN_IPADD) names.push_back(address_text(bytes_of(name->d.iPAddress)));
  }
  return names;
}

Time time_of(const ASN1_TIME* time) {
  // Time overflows in 2262, and "never expires" is written as 9999.
  constexpr std::time_t year_2200 = 7'258'118'400;
  std::tm parts{};
  require(ASN1_TIME_to_tm(time, &parts) == 1, "read a certificate's dates");
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(timegm(&parts), 0, year_2200));
}

std::string fingerprint_of(const X509* certificate) {
  return sha256_hex(printed([&](BIO* out) { return i2d_X509_bio(out, certificate) - 1; }));
}

}  // namespace

CertificateInfo inspect(std::string_view certificate) {
  const auto chain = read_chain(certificate);
  X509* leaf = chain.front().get();
  return {.subject = subject_as_java_prints_it(X509_get_subject_name(leaf)),
          .names = alternative_names(leaf),
          .not_before = time_of(X509_get0_notBefore(leaf)),
          .not_after = time_of(X509_get0_notAfter(leaf)),
          .fingerprint = fingerprint_of(leaf),
          .authority = X509_check_ca(leaf) != 0};
}

std::vector<std::string> split_bundle(std::string_view bundle) {
  std::vector<std::string> parts;
  for (const auto& certificate : read_certificates(bundle)) parts.push_back(to_pem(certificate));
  return parts;
}

bool signed_by(std::string_view certificate, std::string_view authorities) {
  const auto chain = read_chain(certificate);
  const Owned<X509_STORE, X509_STORE_free> trusted(X509_STORE_new());
  for (const auto& each : read_certificates(authorities)) X509_STORE_add_cert(trusted.get(), each.get());
  const Owned<STACK_OF(X509), [](STACK_OF(X509) * stack) { sk_X509_free(stack); }> links(sk_X509_new_null());
  for (const auto& each : chain) sk_X509_push(links.get(), each.get());

  const Owned<X509_STORE_CTX, X509_STORE_CTX_free> check(X509_STORE_CTX_new());
  require(X509_STORE_CTX_init(check.get(), trusted.get(), chain.front().get(), links.get()) == 1,
          "check a chain");
  X509_STORE_CTX_set_flags(check.get(), X509_V_FLAG_NO_CHECK_TIME | X509_V_FLAG_PARTIAL_CHAIN);
  const bool verified = X509_verify_cert(check.get()) == 1;
  ERR_clear_error();
  return verified;
}

bool covers(std::string_view certificate, std::string_view host) {
  const auto chain = read_chain(certificate);
  X509* leaf = chain.front().get();
  if (const std::string address = address_bytes(host); !address.empty()) {
    return X509_check_ip(leaf, reinterpret_cast<const unsigned char*>(address.data()), address.size(), 0) ==
           1;
  }
  if (host.ends_with('.')) host.remove_suffix(1);
  // To OpenSSL a leading dot means "any name below".
  if (host.empty() || host.starts_with('.')) return false;
  const unsigned flags = X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS;
  return X509_check_host(leaf, host.data(), host.size(), flags, nullptr) == 1;
}

KeyPair normalise(std::string_view certificates, std::string_view key, const std::string& where) {
  auto unused = read_chain(certificates, where);
  if (unused.size() > longest_chain) {
    throw Error({where, "over 32 certificates", "give only the server's certificate and its chain"});
  }
  const PrivateKey private_key = read_key(key, where);
  auto next = find_owner(unused, private_key, where);
  // Java refuses a chain with repeats or strangers, or out of order.
  KeyPair pair{.key = to_pem(private_key)};
  while (next != unused.end()) {
    const X509Certificate link(X509_dup(next->get()));
    pair.certificate += to_pem(link);
    std::erase_if(unused, [&](const X509Certificate& each) { return X509_cmp(each.get(), link.get()) == 0; });
    next = std::find_if(unused.begin(), unused.end(), [&](const X509Certificate& each) {
      return X509_check_issued(each.get(), link.get()) == X509_V_OK;
    });
  }
  return pair;
}

}  // namespace herald::pki

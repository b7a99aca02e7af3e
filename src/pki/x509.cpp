#include "pki/x509.h"

#include <fmt/core.h>
#include <openssl/err.h>

#include <algorithm>

#include "base/error.h"

namespace herald::pki {
namespace {

constexpr std::size_t most_pem_bytes = std::size_t{4} << 20;

// PEM as it is pasted and concatenated: indented, with any line ends, byte order marks or blocks run
// together.
Owned<BIO, BIO_free> open_pem(std::string_view pem, const std::string& where) {
  if (pem.size() > most_pem_bytes) throw Error({where, "over 4 MiB", "give only certificates and keys"});
  std::string tidy;
  for (std::size_t i = 0; i < pem.size(); ++i) {
    const char c = pem[i] == '\r' ? '\n' : pem[i];
    const bool line_start = tidy.empty() || tidy.back() == '\n';
    if (line_start && (c == '\n' || c == ' ' || c == '\t')) continue;
    if (c == '\xEF' && pem.substr(i).starts_with("\xEF\xBB\xBF")) {
      i += 2;
      continue;
    }
    if (!line_start && c == '-' && pem.substr(i).starts_with("-----BEGIN ")) tidy += '\n';
    tidy += c;
  }
  tidy += '\n';
  Owned<BIO, BIO_free> memory(BIO_new(BIO_s_mem()));
  require(memory && BIO_write(memory.get(), tidy.data(), static_cast<int>(tidy.size())) > 0, "read PEM");
  BIO_set_mem_eof_return(memory.get(), 0);
  return memory;
}

// Without it OpenSSL would ask on the terminal.
int no_password(char*, int, int, void*) { return -1; }

}  // namespace

void require(bool succeeded, const char* doing) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw Error({.cause = fmt::format("cannot {}: {}", doing, reason ? reason : "OpenSSL gives no reason")});
}

std::vector<X509Certificate> read_certificates(std::string_view pem, const std::string& where) {
  const auto input = open_pem(pem, where);
  std::vector<X509Certificate> certificates;
  while (X509* next = PEM_read_bio_X509_AUX(input.get(), nullptr, no_password, nullptr)) {
    certificates.emplace_back(next);
  }
  const bool at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (!at_end) {
    throw Error({where, fmt::format("certificate {} is damaged or cut short", certificates.size() + 1),
                 "copy it again, from its BEGIN line to its END line"});
  }
  return certificates;
}

std::vector<X509Certificate> read_chain(std::string_view pem, const std::string& where) {
  auto chain = read_certificates(pem, where);
  if (chain.empty()) {
    throw Error(
        {where, "no certificate found", "give PEM text that starts with -----BEGIN CERTIFICATE-----"});
  }
  return chain;
}

PrivateKey read_key(std::string_view pem, const std::string& where) {
  if (pem.find("BEGIN ENCRYPTED") != std::string_view::npos ||
      pem.find("4,ENCRYPTED") != std::string_view::npos) {
    throw Error(
        {where, "the private key is encrypted", "decrypt it with: openssl pkey -in KEY -out tls.key"});
  }
  PrivateKey key(PEM_read_bio_PrivateKey(open_pem(pem, where).get(), nullptr, no_password, nullptr));
  ERR_clear_error();
  if (!key)
    throw Error({where, "no readable private key found", "give a PKCS#8, PKCS#1 or EC key as PEM text"});
  return key;
}

std::vector<X509Certificate>::iterator find_owner(std::vector<X509Certificate>& chain, const PrivateKey& key,
                                                  const std::string& where) {
  const auto owner = std::find_if(chain.begin(), chain.end(), [&](const X509Certificate& each) {
    return X509_check_private_key(each.get(), key.get()) == 1;
  });
  ERR_clear_error();
  if (owner == chain.end()) {
    throw Error(
        {where, "the private key does not belong to the certificate", "give the key that it was issued for"});
  }
  return owner;
}

std::string to_pem(const X509Certificate& certificate) {
  return printed([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()) - 1; });
}

std::string to_pem(const PrivateKey& key) {
  return printed([&](BIO* out) {
    return PEM_write_bio_PKCS8PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr) - 1;
  });
}

}  // namespace herald::pki

#include "kafka/key_store.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>

#include "base/error.h"
#include "pki/x509.h"

namespace herald::kafka {
namespace {

// A value in a Java properties file usually has its PEM on one line, which Java reads and OpenSSL does not.
std::string with_line_breaks(std::string_view pem) {
  // Such a key has headers, whose line breaks matter.
  if (pem.find("DEK-Info:") != std::string_view::npos) return std::string(pem);
  constexpr std::string_view dashes = "-----";
  std::string lines;
  for (auto start = pem.find("-----BEGIN "); start != std::string_view::npos;
       start = pem.find("-----BEGIN ")) {
    pem.remove_prefix(start + dashes.size());
    const auto take = [&] {
      const std::string_view part = pem.substr(0, pem.find(dashes));
      pem.remove_prefix(std::min(pem.size(), part.size() + dashes.size()));
      return std::string(part);
    };
    const std::string begin = take();
    std::string body = take();
    std::erase_if(body, [](char c) { return c <= ' '; });
    lines += fmt::format("{0}{1}{0}\n{2}\n{0}{3}{0}\n", dashes, begin, body, take());
  }
  return lines;
}

KeyStore read_pem_store(std::string_view text, std::string password, const std::string& where) {
  const std::string pem = with_line_breaks(text);
  KeyStore store;
  for (const auto& certificate : pki::read_certificates(pem, where))
    store.certificates += pki::to_pem(certificate);
  if (pem.find("PRIVATE KEY-----") == std::string::npos) return store;
  const pki::Owned<BIO, BIO_free> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  const pki::PrivateKey key(PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, password.data()));
  ERR_clear_error();
  if (!key) throw Error({where, "cannot read the private key", "if it is encrypted, check ssl.key.password"});
  store.key = pki::to_pem(key);
  return store;
}

KeyStore read_pkcs12_store(PKCS12* archive, const std::string& password, const std::string& where) {
  // Java before 11.0.12 and OpenSSL before 3 encrypt these stores with RC2.
  const pki::Owned<OSSL_PROVIDER, OSSL_PROVIDER_unload> legacy(OSSL_PROVIDER_try_load(nullptr, "legacy", 1));
  EVP_PKEY* key = nullptr;
  X509* leaf = nullptr;
  STACK_OF(X509)* others = nullptr;
  const bool opened = PKCS12_parse(archive, password.c_str(), &key, &leaf, &others) == 1;
  ERR_clear_error();
  if (!opened) throw Error({where, "cannot open this PKCS#12 store", "check the store's password"});
  KeyStore store;
  if (key) store.key = pki::to_pem(pki::PrivateKey(key));
  if (leaf) store.certificates = pki::to_pem(pki::X509Certificate(leaf));
  while (X509* next = sk_X509_shift(others)) store.certificates += pki::to_pem(pki::X509Certificate(next));
  sk_X509_free(others);
  return store;
}

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + '\'';
}

}  // namespace

KeyStore read_key_store(std::string_view bytes, const std::string& password, const std::string& where) {
  if (bytes.starts_with("\xFE\xED\xFE\xED") || bytes.starts_with("\xCE\xCE\xCE\xCE")) {
    throw Error({where, "Herald does not read JKS stores",
                 fmt::format("convert it with: keytool -importkeystore -srckeystore {} -destkeystore {} "
                             "-deststoretype PKCS12",
                             shell_word(where), shell_word(where + ".p12"))});
  }
  if (bytes.find("-----BEGIN ") != std::string_view::npos) return read_pem_store(bytes, password, where);
  const auto* der = reinterpret_cast<const unsigned char*>(bytes.data());
  const auto* cursor = der;
  if (const pki::Owned<PKCS12, PKCS12_free> archive{d2i_PKCS12(nullptr, &cursor, std::ssize(bytes))}) {
    return read_pkcs12_store(archive.get(), password, where);
  }
  const pki::X509Certificate certificate(d2i_X509(nullptr, &der, std::ssize(bytes)));
  ERR_clear_error();
  if (!certificate) throw Error({where, "this is neither PEM nor PKCS#12"});
  return {.certificates = pki::to_pem(certificate)};
}

}  // namespace herald::kafka

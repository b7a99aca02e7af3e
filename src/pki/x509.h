#pragma once

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// OpenSSL's objects with owners, to and from PEM. Only for .cpp files that use OpenSSL anyway.
namespace herald::pki {

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};
template <typename T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

using X509Certificate = Owned<X509, X509_free>;
using PrivateKey = Owned<EVP_PKEY, EVP_PKEY_free>;

// Throws Error, with OpenSSL's reason, unless a call that should not fail succeeded.
void require(bool succeeded, const char* doing);

// These throw Error, naming `where`.
std::vector<X509Certificate> read_certificates(std::string_view pem, const std::string& where = {});
std::vector<X509Certificate> read_chain(std::string_view pem, const std::string& where = {});  // never empty
PrivateKey read_key(std::string_view pem, const std::string& where = {});
// The certificate that the key belongs to.
std::vector<X509Certificate>::iterator find_owner(std::vector<X509Certificate>& chain, const PrivateKey& key,
                                                  const std::string& where);

std::string to_pem(const X509Certificate& certificate);
std::string to_pem(const PrivateKey& key);

// What `print` writes.
template <typename Print>
std::string printed(Print print) {
  const Owned<BIO, BIO_free> memory(BIO_new(BIO_s_mem()));
  require(memory && print(memory.get()) >= 0, "print");
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &data);
  return {data, data + size};
}

}  // namespace herald::pki

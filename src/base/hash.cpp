#include "base/hash.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"

namespace herald {
namespace {

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* unsigned_buffer(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace

std::string sha256_hex(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(unsigned_bytes(bytes), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(unsigned_buffer(text), unsigned_bytes(bytes), static_cast<int>(bytes.size())));
  return text;
}

std::string base64_decode(std::string_view text) {
  std::string dense(text);
  std::erase_if(dense, [](unsigned char c) { return std::isspace(c) != 0; });
  // OpenSSL reads '=' as zero bits wherever it stands, and counts them in the result.
  const std::size_t padding = dense.size() - (dense.find_last_not_of('=') + 1);
  std::string bytes(dense.size() / 4 * 3 + 3, '\0');
  const int size =
      EVP_DecodeBlock(unsigned_buffer(bytes), unsigned_bytes(dense), static_cast<int>(dense.size()));
  if (size < 0 || dense.size() / 4 * 3 != static_cast<std::size_t>(size) || dense.size() % 4 != 0 ||
      padding > 2 || dense.find('=') < dense.size() - padding) {
    throw Error({.cause = "not valid base64"});
  }
  bytes.resize(size - padding);
  return bytes;
}

std::string base64url_encode(std::string_view bytes) {
  std::string text = base64_encode(bytes);
  std::replace(text.begin(), text.end(), '+', '-');
  std::replace(text.begin(), text.end(), '/', '_');
  std::erase(text, '=');
  return text;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(unsigned_buffer(bytes), static_cast<int>(count)) != 1) {
    throw Error({.cause = "the system gives no random numbers"});
  }
  return bytes;
}

}  // namespace herald

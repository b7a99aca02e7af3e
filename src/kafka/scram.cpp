#include "kafka/scram.h"

#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <charconv>

#include "kafka/wire.h"

namespace herald::kafka {
namespace {

const EVP_MD* digest_of(Scram mechanism) { return mechanism == Scram::sha_256 ? EVP_sha256() : EVP_sha512(); }
std::string blank_digest(Scram mechanism) { return std::string(EVP_MD_get_size(digest_of(mechanism)), '\0'); }
unsigned char* octets(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
const unsigned char* octets(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string hmac(Scram mechanism, std::string_view key, std::string_view text) {
  std::string out = blank_digest(mechanism);
  HMAC(digest_of(mechanism), key.data(), static_cast<int>(key.size()), octets(text), text.size(), octets(out),
       nullptr);
  return out;
}

// Takes "k=value," off the front.
std::string_view take_attribute(std::string_view& message, std::string_view prefix) {
  if (!message.starts_with(prefix)) throw Malformed("the SCRAM challenge lacks an attribute");
  const std::string_view attribute = message.substr(0, message.find(','));
  message.remove_prefix(std::min(message.size(), attribute.size() + 1));
  return attribute.substr(prefix.size());
}

}  // namespace

std::string random_bytes(std::size_t size) {
  std::string bytes(size, '\0');
  if (RAND_bytes(octets(bytes), static_cast<int>(size)) != 1)
    throw Error({.cause = "no source of randomness"});
  return bytes;
}

std::string salted_password(Scram mechanism, std::string_view password, std::string_view salt,
                            int iterations) {
  std::string out = blank_digest(mechanism);
  PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), octets(salt),
                    static_cast<int>(salt.size()), iterations, digest_of(mechanism),
                    static_cast<int>(out.size()), octets(out));
  return out;
}

ScramExchange::ScramExchange(Scram mechanism, std::string_view username, std::string password,
                             std::string nonce)
    : mechanism_(mechanism), password_(std::move(password)), nonce_(std::move(nonce)), first_bare_("n=") {
  for (const char c : username) first_bare_ += c == '=' ? "=3D" : c == ',' ? "=2C" : std::string(1, c);
  first_bare_ += ",r=" + nonce_;
}

std::string ScramExchange::final_message(std::string_view server_first) {
  std::string_view rest = server_first;
  const std::string nonce(take_attribute(rest, "r="));
  const auto salt = from_base64(take_attribute(rest, "s="));
  const std::string_view digits = take_attribute(rest, "i=");
  int iterations = 0;
  std::from_chars(digits.begin(), digits.end(), iterations);
  if (!nonce.starts_with(nonce_) || !salt) throw Malformed("the SCRAM challenge has a wrong nonce or salt");
  // Kafka's own range: fewer would make the password cheap to guess, and more could keep us busy for hours.
  if (iterations < 4096 || iterations > 16384) throw Malformed("SCRAM iterations are outside 4096 to 16384");

  const std::string salted = salted_password(mechanism_, password_, *salt, iterations);
  const std::string without_proof = "c=biws,r=" + nonce;
  const std::string signed_text = first_bare_ + ',' + std::string(server_first) + ',' + without_proof;
  server_signature_ = hmac(mechanism_, hmac(mechanism_, salted, "Server Key"), signed_text);

  std::string proof = hmac(mechanism_, salted, "Client Key");
  std::string stored_key = blank_digest(mechanism_);
  EVP_Digest(proof.data(), proof.size(), octets(stored_key), nullptr, digest_of(mechanism_), nullptr);
  const std::string signature = hmac(mechanism_, stored_key, signed_text);
  for (std::size_t i = 0; i < proof.size(); ++i) proof[i] = static_cast<char>(proof[i] ^ signature[i]);
  return without_proof + ",p=" + to_base64(proof);
}

bool ScramExchange::accepts(std::string_view server_final) const {
  return !server_signature_.empty() &&
         server_final.substr(0, server_final.find(',')) == "v=" + to_base64(server_signature_);
}

}  // namespace herald::kafka

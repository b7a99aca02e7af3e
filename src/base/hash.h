#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Digests and encodings. Bytes travel in std::string.
namespace herald {

// In lower case.
std::string sha256_hex(std::string_view bytes);

std::string base64_encode(std::string_view bytes);
// Skips white space. Throws Error on anything else that is not base64.
std::string base64_decode(std::string_view text);
// Without padding, as in a Kafka cluster id.
std::string base64url_encode(std::string_view bytes);

// Fit for keys and passwords.
std::string random_bytes(std::size_t count);

}  // namespace herald

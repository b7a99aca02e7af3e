#pragma once

#include <string>
#include <string_view>

namespace herald::kafka {

// Both as PEM. The key is not encrypted.
struct KeyStore {
  std::string certificates;
  std::string key;
};

// Reads PEM, DER or PKCS#12, told apart by content, as users often state the wrong type. Throws Error, naming
// `where`, which for a JKS store should be its path.
KeyStore read_key_store(std::string_view bytes, const std::string& password, const std::string& where);

}  // namespace herald::kafka

#include "pki/address.h"

#include <arpa/inet.h>

#include <array>

namespace herald::pki {

std::string address_bytes(std::string_view host) {
  const std::string bare(host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2)
                                                                      : host);
  std::array<char, 16> bytes{};
  if (inet_pton(AF_INET, bare.c_str(), bytes.data()) == 1) return {bytes.data(), 4};
  if (inet_pton(AF_INET6, bare.c_str(), bytes.data()) == 1) return {bytes.data(), 16};
  return {};
}

std::string address_text(std::string_view bytes) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (bytes.size() == 4 || bytes.size() == 16) {
    inet_ntop(bytes.size() == 4 ? AF_INET : AF_INET6, std::string(bytes).c_str(), text.data(), text.size());
  }
  return text.data();
}

}  // namespace herald::pki

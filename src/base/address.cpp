#include "base/address.h"

#include <arpa/inet.h>

#include <array>

#include "base/strings.h"

namespace herald {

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

bool in_cidr(std::string_view host, std::string_view cidr) {
  const std::string address = address_bytes(host);
  const auto slash = cidr.find('/');
  const std::string network = address_bytes(cidr.substr(0, slash));
  const int width = static_cast<int>(network.size()) * 8;
  const int bits =
      slash == std::string_view::npos ? width : whole_number(cidr.substr(slash + 1)).value_or(-1);
  if (network.empty() || network.size() != address.size() || bits < 0 || bits > width) return false;
  for (int bit = 0; bit < bits; ++bit) {
    if (((address[bit / 8] ^ network[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

}  // namespace herald

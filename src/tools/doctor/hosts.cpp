#include "tools/doctor/hosts.h"

#include <algorithm>

#include "base/address.h"

namespace herald::doctor {
namespace {

using namespace std::string_view_literals;

std::string ip_bytes(std::string_view ip) {
  const std::string bytes = address_bytes(ip.substr(0, ip.find('%')));
  return bytes.starts_with("\0\0\0\0\0\0\0\0\0\0\xff\xff"sv) ? bytes.substr(12) : bytes;
}

}  // namespace

bool is_loopback(const std::vector<std::string>& ips) {
  return !ips.empty() && std::ranges::all_of(ips, [](const std::string& ip) {
    const std::string bytes = ip_bytes(ip);
    return bytes.size() == 4 ? bytes[0] == 127 : bytes == ip_bytes("::1");
  });
}

bool is_wildcard(std::string_view host) {
  const std::string bytes = ip_bytes(host);
  return !bytes.empty() && bytes.find_first_not_of('\0') == std::string::npos;
}

bool is_private(std::string_view ip) {
  const std::string bytes = ip_bytes(ip);
  if (bytes.empty()) return false;
  const int first = static_cast<unsigned char>(bytes[0]);
  const int second = static_cast<unsigned char>(bytes[1]);
  if (bytes.size() == 16) return (first & 0xfe) == 0xfc || (first == 0xfe && (second & 0xc0) == 0x80);
  return first == 10 || (first == 172 && second >> 4 == 1) || (first == 192 && second == 168) ||
         (first == 100 && second >> 6 == 1) || (first == 169 && second == 254);
}

bool is_internal_name(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  if (host.empty() || !ip_bytes(host).empty()) return false;
  const auto dot = host.rfind('.');
  if (dot == std::string_view::npos || host.find(".svc.") != std::string_view::npos) return true;
  const std::string_view last = host.substr(dot + 1);
  // Such a last label is a Service, a namespace or a Docker network rather than a top-level domain.
  if (!last.starts_with("xn--") && last.find_first_of("-_0123456789") != std::string_view::npos) return true;
  constexpr std::string_view private_domains[] = {"svc", "local",   "internal", "localdomain",
                                                  "lan", "default", "kafka"};
  return std::ranges::find(private_domains, last) != std::end(private_domains);
}

}  // namespace herald::doctor

#include "listeners/host.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <cstdint>
#include <vector>

#include "base/json.h"

namespace herald::listeners {
namespace {

// 4 bytes, 16 bytes, or none.
std::vector<std::uint8_t> address_bytes(const std::string& text) {
  std::array<std::uint8_t, 16> bytes{};
  if (inet_pton(AF_INET, text.c_str(), bytes.data()) == 1) return {bytes.begin(), bytes.begin() + 4};
  if (inet_pton(AF_INET6, text.c_str(), bytes.data()) == 1) return {bytes.begin(), bytes.end()};
  return {};
}

bool is_host_label(const std::string& label) {
  return !label.empty() && label.size() <= 63 && label.front() != '-' && label.back() != '-' &&
         std::ranges::all_of(label,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; });
}

}  // namespace

void to_json(Json& json, const Endpoint& endpoint) {
  json = {{"host", endpoint.host}, {"port", endpoint.port}};
}

void from_json(const Json& json, Endpoint& endpoint) {
  endpoint = {text_at(json, "host"), value_at<int>(json, "port")};
}

std::string to_string(const Endpoint& endpoint) {
  if (endpoint.host.find(':') != std::string::npos)
    return fmt::format("[{}]:{}", endpoint.host, endpoint.port);
  return fmt::format("{}:{}", endpoint.host, endpoint.port);
}

std::string ip_family(const std::string& host) {
  const auto size = address_bytes(host).size();
  if (size == 0) return "";
  return size == 4 ? "IPv4" : "IPv6";
}

std::string choose_host(const std::vector<std::string>& hosts, const std::vector<std::string>& families) {
  if (hosts.empty()) return "";
  return std::ranges::min(hosts, {}, [&](const std::string& host) {
    const std::string family = ip_family(host);
    return std::tuple(!family.empty(), family != (families.empty() ? "IPv4" : families.front()), host);
  });
}

bool in_cidr(const std::string& address, const std::string& cidr) {
  const auto slash = cidr.find('/');
  if (slash == std::string::npos) return false;
  const auto bytes = address_bytes(address);
  const auto network = address_bytes(cidr.substr(0, slash));
  std::size_t bits = 0;
  std::from_chars(cidr.data() + slash + 1, cidr.data() + cidr.size(), bits);
  if (bytes.empty() || bytes.size() != network.size() || bits > bytes.size() * 8) return false;
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if (((bytes[bit / 8] ^ network[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool is_dialable(const std::string& host) {
  if (const auto bytes = address_bytes(host); !bytes.empty()) {
    return std::ranges::any_of(bytes, [](std::uint8_t byte) { return byte != 0; });
  }
  std::vector<std::string> labels;
  boost::split(labels, host, [](char c) { return c == '.'; });
  return host.size() <= 253 && std::ranges::all_of(labels, is_host_label);
}

}  // namespace herald::listeners

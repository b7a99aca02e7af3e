#include "listeners/host.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/address.h"
#include "base/json.h"
#include "base/strings.h"

namespace herald::listeners {
namespace {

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
  if (size == 0 || host.starts_with('[')) return "";
  return size == 4 ? "IPv4" : "IPv6";
}

std::string choose_host(const std::vector<std::string>& hosts, const std::vector<std::string>& families) {
  if (hosts.empty()) return "";
  return std::ranges::min(hosts, {}, [&](const std::string& host) {
    const std::string family = ip_family(host);
    return std::tuple(!family.empty(), family != (families.empty() ? "IPv4" : families.front()), host);
  });
}

bool is_dialable(const std::string& host) {
  if (!ip_family(host).empty()) return address_bytes(host).find_first_not_of('\0') != std::string::npos;
  return host.size() <= 253 && std::ranges::all_of(split_at(host, '.'), is_host_label);
}

}  // namespace herald::listeners

#include "kube/transport/route.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/address.h"
#include "base/error.h"

namespace herald::kube {

Route::Route(const Config& config)
    : server_(parse_url(config.server, "https", "the API server")),
      impersonation_(config.impersonation),
      trust_(std::make_shared<Trust>(config.authorities,
                                     config.tls_server_name.empty() ? server_.host : config.tls_server_name,
                                     config.skip_verification)),
      entry_(server_) {
  if (!server_.scheme.starts_with("http"))
    throw Error({"the API server", "its URL is a proxy's", "use https://"});
  if (config.proxy.empty()) return;
  relay_ = std::make_unique<ProxyRelay>(parse_url(config.proxy, "http", "the proxy"), server_);
  entry_.host = "127.0.0.1";
  entry_.port = relay_->port();
}

std::vector<std::pair<std::string, std::string>> Route::headers(const Request& request) const {
  auto headers = impersonation_;
  // cpprestsdk sends Host as the TLS server name, port and all.
  const bool by_name = secure() && address_bytes(trust_->server_name()).empty();
  headers.emplace_back("Host", by_name ? trust_->server_name() : server_.authority());
  headers.emplace_back("User-Agent", "herald");
  headers.emplace_back("Accept", request.accept);
  // As in kubectl, credentials never travel in the clear.
  if (secure() && !request.credentials->authorization.empty()) {
    headers.emplace_back("Authorization", request.credentials->authorization);
  }
  for (const auto& [name, value] : headers) {
    if (std::any_of(value.begin(), value.end(), [](unsigned char c) { return std::iscntrl(c) != 0; })) {
      throw Error({.cause = fmt::format("the {} header would hold a control character", name)});
    }
  }
  return headers;
}

Response Route::failure(const std::string& symptom) const {
  std::string cause = relay_ ? relay_->failure() : "";
  if (cause.empty()) cause = trust_->objection();
  return {.body = fmt::format("no answer from the API server at {}: {}", server_.authority(),
                              cause.empty() ? symptom : cause)};
}

}  // namespace herald::kube

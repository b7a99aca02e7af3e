#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kube/transport.h"
#include "kube/transport/relay.h"
#include "kube/transport/trust.h"

namespace herald::kube {

// How the API server is reached, for requests and WebSockets alike.
class Route {
 public:
  explicit Route(const Config& config);

  // Where to connect: the server, or the relay to its proxy.
  const Url& entry() const { return entry_; }
  bool secure() const { return entry_.scheme == "https"; }
  const std::shared_ptr<Trust>& trust() const { return trust_; }
  // Every header but those of the body. Throws Error for a value that would end its line.
  std::vector<std::pair<std::string, std::string>> headers(const Request& request) const;
  // The answer for a connection that failed, with a better cause than `symptom` if one is known.
  Response failure(const std::string& symptom) const;

 private:
  const Url server_;
  const std::vector<std::pair<std::string, std::string>> impersonation_;
  const std::shared_ptr<Trust> trust_;
  std::unique_ptr<ProxyRelay> relay_;
  Url entry_;
};

std::unique_ptr<WebSocket> connect_websocket(const std::shared_ptr<const Route>& route,
                                             const Request& request, const std::string& protocol,
                                             Response& refusal);

}  // namespace herald::kube

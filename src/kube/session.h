#pragma once

#include <memory>
#include <string>

#include "base/json.h"
#include "kube/api_error.h"
#include "kube/resource.h"
#include "kube/transport.h"

namespace herald::kube {

// A transport with credentials: what the copies of a Client share.
class Session : public std::enable_shared_from_this<Session> {
 public:
  explicit Session(const Config& config)
      : namespace_name_(config.namespace_name), credentials_(config), transport_(config) {}

  const std::string& default_namespace() const { return namespace_name_; }

  // Waits for the answer, whatever it is. Within the request's time it asks again when that is safe: with new
  // credentials after a 401, when told to by Retry-After (if `patient`), and for a GET that got no answer.
  Response call(Request request, bool patient = true);
  // Asks once, and does not wait. See Transport::send.
  Transport::Cancel stream(Request request, Transport::OnData on_data, Transport::OnDone on_done);
  // Throws ApiError.
  std::unique_ptr<WebSocket> open_websocket(Request request, const std::string& protocol);

 private:
  Response exchange(const Request& request) const;

  const std::string namespace_name_;
  CredentialSource credentials_;
  Transport transport_;
};

ApiError error_of(const Request& request, const Response& response);

// `token` is the last page's metadata.continue.
Request page_request(const Resource& resource, const Query& query, const std::string& token);
Request watch_request(const Resource& resource, const Query& query, const std::string& version,
                      std::chrono::seconds duration);

// Unlike path_of, it throws ApiError when a name is missing: the path would be that of a whole collection.
std::string object_path(const Resource& resource, const std::string& namespace_name, const std::string& name,
                        const std::string& subresource = {});

}  // namespace herald::kube

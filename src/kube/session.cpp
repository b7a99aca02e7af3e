#include "kube/session.h"

#include <fmt/core.h>

#include <future>
#include <thread>

#include "kube/url.h"

namespace herald::kube {
namespace {

std::string query_parameter(const char* name, const std::string& value) {
  return value.empty() ? "" : fmt::format("&{}={}", name, percent_encode(value));
}

Request collection_request(const Resource& resource, const Query& query, const std::string& parameters,
                           const char* metadata_kind) {
  Request request{.target = path_of(resource, query.namespace_name) + "?" + parameters +
                            query_parameter("labelSelector", query.labels) +
                            query_parameter("fieldSelector", query.fields)};
  if (query.metadata_only)
    request.accept = fmt::format("application/json;as={};g=meta.k8s.io;v=v1", metadata_kind);
  return request;
}

}  // namespace

Response Session::exchange(const Request& request) const {
  if (Transport::on_own_thread()) throw std::logic_error("a watch's callback must not call the API server");
  const auto answer = std::make_shared<std::promise<Response>>();
  auto future = answer->get_future();
  const auto cancel = transport_.send(
      request, nullptr, [answer](Response response) { answer->set_value(std::move(response)); });
  // The transport keeps the deadline, unless a callback holds up its thread.
  if (future.wait_for(request.timeout + std::chrono::seconds(2)) == std::future_status::ready)
    return future.get();
  cancel();
  return {.body = "timed out behind a watch's callback"};
}

Response Session::call(Request request, bool patient) {
  using Clock = std::chrono::steady_clock;
  constexpr int most_attempts = 10;
  request.credentials = credentials_.current();
  const auto deadline = Clock::now() + request.timeout;
  for (int attempt = 1;; ++attempt) {
    Response response = exchange(request);
    const bool busy = response.retry_after.count() > 0 && (response.status == 429 || response.status >= 500);
    const bool again = (response.status == 401 && credentials_.reject(request.credentials) && attempt == 1) ||
                       (response.status == 0 && request.method == "GET" && attempt == 1) ||
                       (busy && patient && attempt < most_attempts);
    const auto pause = busy ? response.retry_after : std::chrono::seconds(0);
    request.timeout = std::chrono::floor<std::chrono::milliseconds>(deadline - Clock::now()) - pause;
    if (!again || request.timeout.count() <= 0) return response;
    std::this_thread::sleep_for(pause);
    request.credentials = credentials_.current();
  }
}

Transport::Cancel Session::stream(Request request, Transport::OnData on_data, Transport::OnDone on_done) {
  const auto used = request.credentials = credentials_.current();
  return transport_.send(std::move(request), std::move(on_data),
                         [self = shared_from_this(), used, on_done = std::move(on_done)](Response response) {
                           if (response.status == 401) self->credentials_.reject(used);
                           on_done(std::move(response));
                         });
}

std::unique_ptr<WebSocket> Session::open_websocket(Request request, const std::string& protocol) {
  for (int attempt = 1;; ++attempt) {
    request.credentials = credentials_.current();
    Response refusal;
    if (auto socket = transport_.open_websocket(request, protocol, refusal)) return socket;
    if (refusal.status != 401 || !credentials_.reject(request.credentials) || attempt > 1) {
      throw error_of(request, refusal);
    }
  }
}

ApiError error_of(const Request& request, const Response& response) {
  Problem problem{.where = request.method + " " + request.target.substr(0, request.target.find('?'))};
  if (response.status == 0) {
    problem.cause = response.body;
    return {0, "NoAnswer", problem};
  }
  const Json status = Json::parse(response.body, nullptr, false);
  const auto text = [](const Json& value) { return value.is_string() ? value.get<std::string>() : ""; };
  problem.cause = text(at(status, "message"));
  if (problem.cause.empty()) {
    // From a proxy or a balancer.
    problem.cause = fmt::format("status {} {}", response.status, dump(Json(response.body.substr(0, 200))));
  }
  for (const Json& cause : at(status, "details", "causes")) {
    if (at(cause, "reason") == "DisruptionBudget") problem.cause += " " + text(at(cause, "message"));
  }
  if (response.status == 401) problem.remedy = "the credentials were refused, so renew them";
  return {response.status, text(at(status, "reason")), problem};
}

Request page_request(const Resource& resource, const Query& query, const std::string& token) {
  return collection_request(resource, query, "limit=500" + query_parameter("continue", token),
                            "PartialObjectMetadataList");
}

Request watch_request(const Resource& resource, const Query& query, const std::string& version,
                      std::chrono::seconds duration) {
  Request request =
      collection_request(resource, query,
                         fmt::format("watch=true&allowWatchBookmarks=true&timeoutSeconds={}{}",
                                     duration.count(), query_parameter("resourceVersion", version)),
                         "PartialObjectMetadata");
  request.timeout = duration + duration / 10 + std::chrono::seconds(1);
  return request;
}

std::string object_path(const Resource& resource, const std::string& namespace_name, const std::string& name,
                        const std::string& subresource) {
  if (name.empty() || (resource.namespaced && namespace_name.empty())) {
    throw ApiError(400, "BadRequest", {resource.plural, "a name or namespace is empty"});
  }
  return path_of(resource, namespace_name, name, subresource);
}

}  // namespace herald::kube

#include "kube/client.h"

#include <fmt/core.h>

#include <set>

#include "kube/json_stream.h"
#include "kube/session.h"
#include "kube/url.h"

namespace herald::kube {
namespace {

constexpr const char* field_manager = "herald";

std::string write_target(const std::string& path, const WriteOptions& options) {
  return fmt::format("{}?fieldManager={}{}", path, field_manager, options.dry_run ? "&dryRun=All" : "");
}

std::string own_path(const Resource& resource, const Json& object, const std::string& subresource = {}) {
  return object_path(resource, text_at(object, "metadata", "namespace"), name_of(object), subresource);
}

std::string successful_body(Session& session, const Request& request) {
  Response response = session.call(request);
  if (!response.ok()) throw error_of(request, response);
  return std::move(response.body);
}

Json successful_object(Session& session, const Request& request) {
  const std::string body = successful_body(session, request);
  try {
    return parse_object(body);
  } catch (const Error& error) {
    throw error_of(request, {.body = error.what()});
  }
}

Request apply_request(const Resource& resource, const Json& object, const WriteOptions& options,
                      std::chrono::milliseconds timeout) {
  // An apply refuses unknown fields regardless. Validation would only parse it again, for repeated keys.
  return {.method = "PATCH",
          .target = write_target(own_path(resource, object, options.subresource), options) +
                    "&force=true&fieldValidation=Ignore",
          .body = dump(object),
          .content_type = "application/apply-patch+yaml",
          .timeout = timeout};
}

}  // namespace

Client::Client(const Config& config) : session_(std::make_shared<Session>(config)) {}

Client Client::with_timeout(std::chrono::milliseconds timeout) const {
  Client copy = *this;
  copy.timeout_ = timeout;
  return copy;
}

const std::string& Client::default_namespace() const { return session_->default_namespace(); }

std::optional<Json> Client::get(const Resource& resource, const std::string& namespace_name,
                                const std::string& name, const std::string& subresource) const {
  try {
    return successful_object(
        *session_, {.target = object_path(resource, namespace_name, name, subresource), .timeout = timeout_});
  } catch (const ApiError& error) {
    if (error.code() == 404) return std::nullopt;
    throw;
  }
}

void Client::list(const Resource& resource, const Query& query,
                  const std::function<void(const Json&)>& each) const {
  std::set<std::string> seen;
  std::string token;
  for (int restarts = 0;;) {
    Request request = page_request(resource, query, token);
    request.timeout = timeout_;
    const Response response = session_->call(request);
    if (response.status == 410 && ++restarts <= 3) {
      token.clear();
      continue;
    }
    if (!response.ok()) throw error_of(request, response);
    JsonSplitter page(JsonSplitter::Shape::list, [&](const Json& item) {
      if (seen.insert(text_at(item, "metadata", "namespace") + "/" + name_of(item)).second) each(item);
    });
    page.feed(response.body);
    token = text_at(page.envelope(), "metadata", "continue");
    if (token.empty()) return;
  }
}

Json Client::create(const Resource& resource, const Json& object, const WriteOptions& options) const {
  const std::string path = options.subresource.empty()
                               ? path_of(resource, text_at(object, "metadata", "namespace"))
                               : own_path(resource, object, options.subresource);
  return successful_object(
      *session_,
      {.method = "POST", .target = write_target(path, options), .body = dump(object), .timeout = timeout_});
}

Json Client::update(const Resource& resource, const Json& object, const WriteOptions& options) const {
  return successful_object(*session_,
                           {.method = "PUT",
                            .target = write_target(own_path(resource, object, options.subresource), options),
                            .body = dump(object),
                            .timeout = timeout_});
}

Json Client::apply(const Resource& resource, const Json& object, const WriteOptions& options) const {
  try {
    return successful_object(*session_, apply_request(resource, object, options, timeout_));
  } catch (const ApiError& error) {
    const bool about_ports = resource == resources::services && options.subresource.empty() &&
                             error.code() == 422 && error.message().find("spec.ports") != std::string::npos;
    if (!about_ports) throw;
    const auto live = get(resource, text_at(object, "metadata", "namespace"), name_of(object));
    if (!live) throw;
    return replace_ports(object, *live, options);
  }
}

// Ports merge by number, so after someone else renumbers one, applying ours would repeat its name.
Json Client::replace_ports(const Json& service, const Json& live, const WriteOptions& options) const {
  Json merged = live;
  merged.merge_patch(service);
  Json updated = update(resources::services, merged, options);
  if (options.dry_run) return updated;

  Json wanted = service;
  wanted["metadata"].erase("resourceVersion");
  const Json applied =
      Json::parse(successful_body(*session_, apply_request(resources::services, wanted, options, timeout_)));
  // The update made us an owner twice over, which would keep a later apply from removing a port.
  Json metadata = {{"resourceVersion", at(applied, "metadata", "resourceVersion")}};
  for (const Json& owner : at(applied, "metadata", "managedFields")) {
    if (at(owner, "manager") != field_manager || at(owner, "operation") != "Update")
      metadata["managedFields"].push_back(owner);
  }
  return merge_patch(resources::services, text_at(service, "metadata", "namespace"), name_of(service),
                     {{"metadata", metadata}});
}

Json Client::merge_patch(const Resource& resource, const std::string& namespace_name, const std::string& name,
                         const Json& patch, const WriteOptions& options) const {
  return successful_object(
      *session_,
      {.method = "PATCH",
       .target = write_target(object_path(resource, namespace_name, name, options.subresource), options),
       .body = dump(patch),
       .content_type = "application/merge-patch+json",
       .timeout = timeout_});
}

bool Client::remove(const Resource& resource, const std::string& namespace_name, const std::string& name,
                    const DeleteOptions& options) const {
  Json body = {{"propagationPolicy", options.propagation}};
  if (!options.uid.empty()) body["preconditions"]["uid"] = options.uid;
  const Request request{.method = "DELETE",
                        .target = object_path(resource, namespace_name, name),
                        .body = dump(body),
                        .timeout = timeout_};
  const Response response = session_->call(request);
  if (response.status == 404 || (response.status == 409 && !options.uid.empty())) return false;
  if (!response.ok()) throw error_of(request, response);
  return true;
}

Eviction Client::evict(const std::string& namespace_name, const std::string& pod,
                       const std::string& uid) const {
  // The server charges the disruption budget before it checks the UID.
  const auto live = get(resources::pods, namespace_name, pod);
  if (!live || text_at(*live, "metadata", "uid") != uid) return {Eviction::Outcome::gone};

  Json body = {{"apiVersion", "policy/v1"}, {"kind", "Eviction"}};
  body["metadata"] = {{"namespace", namespace_name}, {"name", pod}};
  body["deleteOptions"]["preconditions"]["uid"] = uid;
  const Request request{.method = "POST",
                        .target = object_path(resources::pods, namespace_name, pod, "eviction"),
                        .body = dump(body),
                        .timeout = timeout_};
  const Response response = session_->call(request, false);
  if (response.ok()) return {Eviction::Outcome::evicted};
  const std::string message = error_of(request, response).message();
  const auto mentions = [&message](const char* word) { return message.find(word) != std::string::npos; };
  if (response.status == 404 || (response.status == 409 && mentions("UID"))) return {Eviction::Outcome::gone};
  // A pod under two budgets gets a 500.
  if (response.status == 429 || response.status == 409 ||
      (response.status == 500 && mentions("PodDisruptionBudget"))) {
    return {Eviction::Outcome::refused, message};
  }
  throw error_of(request, response);
}

std::string Client::log_tail(const std::string& namespace_name, const std::string& pod,
                             const LogOptions& options) const {
  return successful_body(
      *session_, {.target = fmt::format("{}?limitBytes=65536&tailLines={}&previous={}&container={}",
                                        object_path(resources::pods, namespace_name, pod, "log"),
                                        options.lines, options.previous, percent_encode(options.container)),
                  .accept = "*/*",
                  .timeout = timeout_});
}

}  // namespace herald::kube

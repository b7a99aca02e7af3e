#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/json.h"
#include "kube/api_error.h"
#include "kube/config.h"
#include "kube/resource.h"

namespace herald::kube {

class Session;

struct WriteOptions {
  std::string subresource;  // such as "status"
  bool dry_run = false;
};

struct DeleteOptions {
  std::string uid;                         // if given, only the object with this UID is deleted
  std::string propagation = "Background";  // or Foreground, Orphan
};

struct Eviction {
  enum class Outcome { evicted, refused, gone };
  Outcome outcome = Outcome::evicted;
  std::string message;  // why it was refused
};

struct LogOptions {
  std::string container;
  int lines = 20;
  bool previous = false;  // of the run that last ended
};

// Blocking calls to the API server. Thread-safe; copies are cheap and share connections.
// Failures throw ApiError. Objects come back without managedFields. Writes take namespace and name from the
// object's metadata, and return what was stored. Resources that have no namespace ignore it.
class Client {
 public:
  explicit Client(const Config& config);

  // A copy whose calls give up after this long, instead of 30 s.
  Client with_timeout(std::chrono::milliseconds timeout) const;
  const std::string& default_namespace() const;

  std::optional<Json> get(const Resource& resource, const std::string& namespace_name,
                          const std::string& name, const std::string& subresource = {}) const;
  // Reads in pages. Items of built-in resources lack apiVersion and kind. If the list expires midway it
  // starts over, without repeating items.
  void list(const Resource& resource, const Query& query, const std::function<void(const Json&)>& each) const;

  Json create(const Resource& resource, const Json& object, const WriteOptions& options = {}) const;
  // Fails with 409 if metadata.resourceVersion is given and outdated.
  Json update(const Resource& resource, const Json& object, const WriteOptions& options = {}) const;
  // Server-side apply as "herald", with force. With metadata.uid it never creates.
  Json apply(const Resource& resource, const Json& object, const WriteOptions& options = {}) const;
  Json merge_patch(const Resource& resource, const std::string& namespace_name, const std::string& name,
                   const Json& patch, const WriteOptions& options = {}) const;
  // False if the object was gone already, or has another UID.
  bool remove(const Resource& resource, const std::string& namespace_name, const std::string& name,
              const DeleteOptions& options = {}) const;

  // Asks once. A pod with another UID counts as gone.
  Eviction evict(const std::string& namespace_name, const std::string& pod, const std::string& uid) const;
  // At most 64 KiB.
  std::string log_tail(const std::string& namespace_name, const std::string& pod,
                       const LogOptions& options) const;

  // For the rest of this folder.
  const std::shared_ptr<Session>& session() const { return session_; }

 private:
  Json replace_ports(const Json& service, const Json& live, const WriteOptions& options) const;

  std::shared_ptr<Session> session_;
  std::chrono::milliseconds timeout_ = std::chrono::seconds(30);
};

}  // namespace herald::kube

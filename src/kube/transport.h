#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kube/config.h"
#include "kube/credentials.h"

// All that the client needs from an HTTP library. The libraries themselves appear only in transport/.
namespace herald::kube {

struct Request {
  std::string method = "GET";
  std::string target;  // path and query, encoded
  std::string body;
  std::string content_type = "application/json";
  std::string accept = "application/json";
  std::chrono::milliseconds timeout = std::chrono::seconds(30);  // for the whole exchange
  std::shared_ptr<const Credentials> credentials;
};

struct Response {
  int status = 0;  // 0 if there was no complete answer; `body` then says why
  std::string body;
  std::chrono::seconds retry_after{0};

  bool ok() const { return status / 100 == 2; }
};

// Bytes, cut into binary messages anywhere. Both directions hold little, and wait when that is full.
// Thread-safe.
class WebSocket {
 public:
  // Waits a few seconds for what is unsent.
  virtual ~WebSocket() = default;
  // Both return false once the connection has ended.
  virtual bool receive(std::string& bytes) = 0;
  virtual bool send(std::string_view bytes) = 0;
  virtual void close() = 0;
};

// Trusts only the configured authorities, checks the server's name, and follows no redirect. All callbacks,
// of all transports, run on one thread, and never within the call that registered them.
class Transport {
 public:
  using OnData = std::function<void(std::string_view)>;
  using OnDone = std::function<void(Response)>;
  using Cancel = std::function<void()>;

  // Throws Error.
  explicit Transport(const Config& config);

  // Calls `on_done` exactly once. If `on_data` is set, a successful body goes there as it arrives, after one
  // call with no bytes; nothing is read while it runs, and if it throws the request fails.
  Cancel send(Request request, OnData on_data, OnDone on_done) const;

  // Waits. Returns null if there is no upgrade, and then `refusal` says why.
  std::unique_ptr<WebSocket> open_websocket(const Request& request, const std::string& protocol,
                                            Response& refusal) const;

  static void after(std::chrono::milliseconds delay, std::function<void()> task);
  static bool on_own_thread();

 private:
  struct Shared;
  class Call;
  std::shared_ptr<Shared> shared_;
};

}  // namespace herald::kube

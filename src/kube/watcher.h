#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "kube/client.h"

namespace herald::kube {

// Calls come one at a time, on the thread that carries all requests: be quick, and never call a Client or
// destroy a Watcher from one. Every member must be set.
struct WatchHandlers {
  // A list is about to be asked for. Everything that exists follows, then `listed`; what is not mentioned in
  // between is gone. After a failure it starts over.
  std::function<void()> listing;
  std::function<void(const Json& object)> changed;
  // `served` is false, and the list empty, if the API server does not know the resource.
  std::function<void(const std::string& version, bool served)> listed;
  std::function<void(const Json& object)> deleted;
  // The watcher keeps trying. Called with null when it works again.
  std::function<void(const ApiError* error)> failed;
};

struct WatchTimings {
  std::chrono::milliseconds first_retry{200};
  // Low, because a sidecar is deaf to its plan for this long once the API server is back.
  std::chrono::milliseconds longest_retry{5000};
  std::chrono::milliseconds unserved_retry{3000};
  // The server is asked to end each watch after one to two times this. TCP keep-alive is not available, so a
  // watch that outlives its time by a tenth is how a dead connection shows.
  std::chrono::seconds renewal{60};
};

// Lists, then watches, until destroyed. It holds a connection but no thread. Most users want a Cache.
class Watcher {
 public:
  Watcher(const Client& client, Resource resource, Query query, WatchHandlers handlers,
          const WatchTimings& timings = {});
  // Waits only for a handler that is running. None is called afterwards.
  ~Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

 private:
  class Loop;
  std::shared_ptr<Loop> loop_;
};

}  // namespace herald::kube

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kafka/socket.h"

namespace herald::forward {

inline constexpr int any_broker = -1;

struct Target {
  int id = any_broker;
  kafka::Address address;  // as the broker knows itself; TLS verifies this name
  std::string pod;         // where that is known beforehand
  int pod_port = 0;
  bool ready = true;
};

// A way to the brokers. Thread-safe. Throws Error.
class Route {
 public:
  virtual ~Route() = default;
  // Where a client may start, as of now. Never empty.
  virtual std::vector<Target> entrances() = 0;
  // Connects the socket to the target, within the socket's deadline.
  virtual void open(const Target& target, kafka::Socket& socket) = 0;
  // Called every few seconds, always from the thread that lives longest.
  virtual void maintain() {}
  // Removes what would outlast the process.
  virtual void close() {}
};

}  // namespace herald::forward

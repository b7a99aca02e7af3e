#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "kube/client.h"

namespace herald::kube {

class WebSocket;

// One TCP connection to a port of a pod, through the API server. One thread may read while another writes.
// Both wait for the far end, so memory stays flat. The protocol has no half-close.
class PortForward {
 public:
  // Throws ApiError, as for an absent pod. A closed port shows only in read().
  PortForward(const Client& client, const std::string& namespace_name, const std::string& pod, int port);
  // Spends up to five seconds on what is still unsent.
  ~PortForward();

  // Waits for at least one byte. Returns 0 at the end or after close(). Throws Error if the node reports one.
  std::size_t read(std::span<char> buffer);
  // Throws Error once the connection has ended.
  void write(std::string_view bytes);
  // From any thread: wakes read() and write(). What was written before is still sent.
  void close();

 private:
  std::string where_;
  std::unique_ptr<WebSocket> socket_;
  std::string message_;
  std::size_t consumed_ = 0;  // of message_
  bool greeted_[2] = {};      // per channel
};

}  // namespace herald::kube

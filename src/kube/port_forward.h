#pragma once

#include <cstddef>
#include <future>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "kube/client.h"
#include "kube/spdy.h"

namespace herald::kube {

class WebSocket;

// One TCP connection to a port of a pod, through the API server. One thread may read while another writes.
// Both wait for the far end, so memory stays flat.
class PortForward {
 public:
  // Throws ApiError, as for an absent pod. A closed port shows only in read().
  PortForward(const Client& client, const std::string& namespace_name, const std::string& pod, int port);
  ~PortForward();

  // Waits for at least one byte. Returns 0 at the end. Throws Error if the node reports one.
  std::size_t read(std::span<char> buffer);
  // Throws Error once the connection has ended.
  void write(std::string_view bytes);
  // For the writer, when it is done. A node drops what it has not delivered when the connection ends, so this
  // waits up to five seconds for read() to reach the end, and only then ends it.
  void finish();

 private:
  // Up to `most` bytes of the tunnel; none at its end.
  std::string_view take(std::size_t most);
  std::string take_all(std::size_t size);
  void end();

  std::string where_;
  std::unique_ptr<WebSocket> socket_;
  std::string received_;
  std::string_view unread_;  // of received_
  spdy::Header frame_;       // its size counts down
  std::promise<void> end_reached_;
  bool ended_ = false;
};

}  // namespace herald::kube

#include "kube/port_forward.h"

#include <fmt/core.h>

#include "kube/session.h"

// SPDY inside a WebSocket, as in kubectl. The simpler channel protocol triples the container runtime's work
// for each byte that goes to the pod.
namespace herald::kube {

PortForward::PortForward(const Client& client, const std::string& namespace_name, const std::string& pod,
                         int port)
    : where_(fmt::format("pod {}/{} port {}", namespace_name, pod, port)),
      socket_(client.session()->open_websocket(
          {.target = object_path(resources::pods, namespace_name, pod, "portforward"), .accept = "*/*"},
          "SPDY/3.1+portforward.k8s.io")) {
  socket_->send(spdy::opening(port));
}

PortForward::~PortForward() = default;

void PortForward::end() {
  if (std::exchange(ended_, true)) return;
  socket_->close();
  end_reached_.set_value();
}

std::string_view PortForward::take(std::size_t most) {
  while (unread_.empty() && !ended_) {
    if (socket_->receive(received_)) {
      unread_ = received_;
    } else {
      end();
    }
  }
  const std::string_view taken = unread_.substr(0, most);
  unread_.remove_prefix(taken.size());
  return taken;
}

std::string PortForward::take_all(std::size_t size) {
  std::string bytes;
  while (bytes.size() < size && !ended_) bytes += take(size - bytes.size());
  return bytes;
}

std::size_t PortForward::read(std::span<char> buffer) {
  constexpr std::size_t longest_error = 1024;
  std::size_t filled = 0;
  // Once there is something to return, only frames that have arrived are added to it.
  while (!ended_ && (filled == 0 || (filled < buffer.size() && unread_.size() >= spdy::header_size))) {
    if (frame_.stream == spdy::error_stream && (frame_.size > 0 || frame_.last)) {
      if (filled > 0) break;
      // The node speaks here, or ends this stream, after the last data.
      const std::string cause = take_all(std::min(frame_.size, longest_error));
      end();
      if (!cause.empty()) throw Error({where_, cause});
    } else if (frame_.size == 0) {
      if (const std::string header = take_all(spdy::header_size); !ended_) frame_ = spdy::read_header(header);
    } else {
      const std::string_view bytes = take(std::min(frame_.size, buffer.size() - filled));
      frame_.size -= bytes.size();
      if (frame_.stream == spdy::data_stream) filled += bytes.copy(buffer.data() + filled, bytes.size());
    }
  }
  return filled;
}

void PortForward::write(std::string_view bytes) {
  constexpr std::size_t most_bytes = 65536;
  for (std::size_t sent = 0; sent < bytes.size(); sent += most_bytes) {
    if (!socket_->send(spdy::data_frame(bytes.substr(sent, most_bytes))))
      throw Error({where_, "the connection has ended"});
  }
}

void PortForward::finish() {
  socket_->send(spdy::data_frame({}, true));
  end_reached_.get_future().wait_for(std::chrono::seconds(5));
  socket_->close();
}

}  // namespace herald::kube

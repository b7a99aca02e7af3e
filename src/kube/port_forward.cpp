#include "kube/port_forward.h"

#include <fmt/core.h>

#include "kube/session.h"

// Each message starts with its channel: 0 for data, 1 for errors. The first on each holds the port, in two
// bytes.
namespace herald::kube {

PortForward::PortForward(const Client& client, const std::string& namespace_name, const std::string& pod,
                         int port)
    : where_(fmt::format("pod {}/{} port {}", namespace_name, pod, port)),
      socket_(client.session()->open_websocket(
          {.target = fmt::format("{}?ports={}",
                                 object_path(resources::pods, namespace_name, pod, "portforward"), port),
           .accept = "*/*"},
          "v4.channel.k8s.io")) {}

PortForward::~PortForward() = default;

std::size_t PortForward::read(std::span<char> buffer) {
  while (consumed_ >= message_.size()) {
    if (!socket_->receive(message_)) return 0;
    consumed_ = message_.size();
    if (message_.empty() || static_cast<unsigned char>(message_[0]) > 1) continue;
    const bool is_error = message_[0] == 1;
    const std::size_t start = std::exchange(greeted_[is_error ? 1 : 0], true) ? 1 : 3;
    if (start >= message_.size()) continue;
    if (is_error) throw Error({where_, message_.substr(start, 1024)});
    consumed_ = start;
  }
  const std::size_t size = message_.copy(buffer.data(), buffer.size(), consumed_);
  consumed_ += size;
  return size;
}

void PortForward::write(std::string_view bytes) {
  // With its channel and frame header, a message then fills four TLS records.
  constexpr std::size_t most_bytes = 65536 - 9;
  for (std::size_t sent = 0; sent < bytes.size(); sent += most_bytes) {
    if (!socket_->send(std::string(1, '\0').append(bytes.substr(sent, most_bytes)))) {
      throw Error({where_, "the connection has ended"});
    }
  }
}

void PortForward::close() { socket_->close(); }

}  // namespace herald::kube

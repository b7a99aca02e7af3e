#include "tools/forward/ports.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "base/error.h"
#include "tools/forward/notices.h"

namespace herald::forward {
namespace {

// Returns the listening socket and fills in the address, or returns -errno.
template <typename SocketAddress>
int bind_to(SocketAddress& address) {
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int listening = socket(generic->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listening < 0) return -errno;
  const int on = 1;
  setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(listening, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);  // accepted sockets inherit it
  if (bind(listening, generic, size) == 0 && listen(listening, SOMAXCONN) == 0 &&
      getsockname(listening, generic, &size) == 0) {
    return listening;
  }
  const int error = errno;
  close(listening);
  return -error;
}

void accept_forever(int listening, const std::function<void(int)>& serve) {
  constexpr int most_connections = 1000;
  static std::atomic<int> connections;
  for (;;) {
    const int client = accept4(listening, nullptr, nullptr, SOCK_CLOEXEC);
    if (client < 0) {
      notify(fmt::format("cannot accept a connection: {}", std::strerror(errno)));
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    } else if (connections >= most_connections) {
      notify("refusing a client: 1000 connections are open already");
      close(client);
    } else {
      ++connections;
      std::thread([client, &serve] {
        serve(client);
        close(client);
        --connections;
      }).detach();
    }
  }
}

}  // namespace

std::uint16_t listen_on(std::uint16_t port, Loopback loopback, const std::function<void(int)>& serve) {
  sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int first = bind_to(ipv4);
  if (first == -EADDRINUSE) return 0;
  if (first < 0)
    throw Error(
        {fmt::format("127.0.0.1:{}", port), fmt::format("cannot listen ({})", std::strerror(-first))});
  if (loopback == Loopback::both) {
    // A client that dials "localhost" may try this first. Where there is no IPv6, it will not.
    sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = ipv4.sin_port, .sin6_addr = in6addr_loopback};
    const int second = bind_to(ipv6);
    if (second == -EADDRINUSE) {
      close(first);
      return 0;
    }
    if (second >= 0) std::thread(accept_forever, second, serve).detach();
  }
  std::thread(accept_forever, first, serve).detach();
  return ntohs(ipv4.sin_port);
}

}  // namespace herald::forward

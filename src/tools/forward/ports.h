#pragma once

#include <cstdint>
#include <functional>

namespace herald::forward {

enum class Loopback { ipv4, both };

// Listens on loopback until the process ends, and runs `serve` on a new thread for each connection, which it
// then closes. Port 0 means any. Returns the port, or 0 if it is in use. Throws Error for other trouble.
std::uint16_t listen_on(std::uint16_t port, Loopback loopback, const std::function<void(int client)>& serve);

}  // namespace herald::forward

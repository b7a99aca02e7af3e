#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "tools/forward/route.h"

namespace herald::forward {

// The local ports and the connections through them. Its threads are never joined, so it must last until the
// process ends.
class Proxy {
 public:
  enum class Mode {
    rewrite,  // brokers get any port, and replies are edited to say so
    tunnel,   // brokers get the port that they advertise, and bytes pass unread
  };

  // Takes the bootstrap port (0 for any) or throws Error.
  Proxy(Route& route, Mode mode, kafka::Settings settings, std::uint16_t port);

  kafka::Address bootstrap() const;
  // Opens a port for a broker, or notes its new address. Returns the local address. Throws Error.
  kafka::Address add(const Target& broker);
  // From now on, add() reports each port that it opens.
  void announce_additions() { announcing_ = true; }

  std::unique_ptr<kafka::Socket> connect(const Target& target) const;

 private:
  struct Broker {
    Target target;
    std::uint16_t port = 0;
  };

  kafka::Address local(std::uint16_t port) const;
  std::uint16_t open_port(const Target& broker);
  void require_answer(const Target& target) const;
  std::unique_ptr<kafka::Socket> connect_to_any();
  void serve(int client, int id);
  void carry(int client, kafka::Socket& socket);

  Route& route_;
  const Mode mode_;
  const kafka::Settings settings_;
  std::atomic<std::size_t> last_entrance_ = 0;  // that worked
  std::atomic<bool> announcing_ = false;

  std::mutex mutex_;
  std::map<int, Broker> brokers_;
  std::uint16_t last_port_;  // 0 if the system chooses
  const std::uint16_t bootstrap_port_;
};

}  // namespace herald::forward

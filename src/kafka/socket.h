#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kafka/stream.h"

namespace herald::kafka {

// A TCP or TLS stream, opened step by step so that a caller can tell how far it got. Throws Failure.
class Socket final : public Stream {
 public:
  Socket(Address address, Clock::time_point deadline);
  ~Socket() override;

  // The host's IP addresses.
  std::vector<std::string> resolve();
  // Tries each in turn, and returns the one that answered.
  std::string connect(const std::vector<std::string>& ips);
  // Instead of the two steps above: takes over a connected socket, such as the near end of a tunnel.
  void adopt(int descriptor);
  void secure(const Tls& tls);

  const Address& address() const override;
  // Known even if the handshake then failed.
  std::string peer_certificate() const override;
  Clock::time_point deadline() const;
  void set_deadline(Clock::time_point deadline) override;
  void write(std::string_view bytes) override;
  std::size_t read_some(std::span<char> buffer) override;

  // Is given the bytes as they arrive, and returns what to pass on, which stays valid until its next call.
  using Filter = std::function<std::string_view(std::string_view)>;
  // Is told, at least once a second, how long the peer has sent nothing. It may throw.
  using Silence = std::function<void(Clock::duration)>;
  // Carries bytes both ways between the peer and a client's socket, with no deadline, until one of them has
  // hung up or a filter throws. Neither side is read faster than the other takes. The caller still owns
  // `client`.
  void relay(int client, const Filter& from_client, const Filter& from_peer, const Silence& on_silence = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace herald::kafka

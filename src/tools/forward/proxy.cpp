#include "tools/forward/proxy.h"

#include <fmt/core.h>

#include <future>

#include "kafka/connection.h"
#include "tools/client/capacity.h"
#include "tools/forward/conversation.h"
#include "tools/forward/notices.h"
#include "tools/forward/ports.h"

namespace herald::forward {
namespace {

Loopback loopback_for(Proxy::Mode mode) {
  return mode == Proxy::Mode::tunnel ? Loopback::both : Loopback::ipv4;
}

}  // namespace

Proxy::Proxy(Route& route, Mode mode, kafka::Settings settings, std::uint16_t port)
    : route_(route),
      mode_(mode),
      settings_(std::move(settings)),
      last_port_(port),
      bootstrap_port_(
          listen_on(port, loopback_for(mode), [this](int client) { serve(client, any_broker); })) {
  if (bootstrap_port_ == 0) {
    throw Error({fmt::format("port {}", port), "it is already in use",
                 "stop what holds it, or choose another --port"});
  }
}

kafka::Address Proxy::local(std::uint16_t port) const {
  // Through a tunnel the client does TLS itself, and the certificate has that name.
  return {mode_ == Mode::tunnel ? "localhost" : "127.0.0.1", port};
}

kafka::Address Proxy::bootstrap() const { return local(bootstrap_port_); }

std::uint16_t Proxy::open_port(const Target& broker) {
  const auto listen = [&](std::uint16_t port) {
    return listen_on(port, loopback_for(mode_), [this, id = broker.id](int client) { serve(client, id); });
  };
  if (mode_ == Mode::tunnel) {
    if (const std::uint16_t port = listen(broker.address.port)) return port;
    throw Error({fmt::format("port {}", broker.address.port),
                 fmt::format("it is already in use, and broker {} advertises it", broker.id),
                 "free it, change the listener's basePort, or forward another --listener"});
  }
  for (;;) {
    if (last_port_ != 0) ++last_port_;  // past 65535 the system chooses
    if (const std::uint16_t port = listen(last_port_)) return port;
    if (last_port_ == 0) throw Error({.cause = "no local port is free"});
    notify(fmt::format("port {} is already in use; trying the next for broker {}", last_port_, broker.id));
  }
}

kafka::Address Proxy::add(const Target& broker) {
  const std::lock_guard lock(mutex_);
  if (!brokers_.contains(broker.id) && brokers_.size() >= client::most_brokers) {
    throw Error({.cause = "the cluster names over 1000 brokers"});
  }
  Broker& known = brokers_[broker.id];
  known.target = broker;
  if (known.port == 0 || (mode_ == Mode::tunnel && known.port != broker.address.port)) {
    known.port = open_port(broker);
    if (announcing_) {
      notify(fmt::format("broker {} ({}) is on {}", broker.id, kafka::to_string(broker.address),
                         kafka::to_string(local(known.port))));
    }
  }
  return local(known.port);
}

std::unique_ptr<kafka::Socket> Proxy::connect(const Target& target) const {
  auto socket = std::make_unique<kafka::Socket>(target.address, kafka::Clock::now() + settings_.timeout);
  route_.open(target, *socket);
  if (mode_ == Mode::rewrite && settings_.tls) socket->secure(*settings_.tls);
  return socket;
}

// A port-forward to a stopped broker fails only once bytes flow, and by then they would be the client's.
void Proxy::require_answer(const Target& target) const {
  if (!settings_.tls) {
    const kafka::Connection greeted(connect(target), {});
  } else if (mode_ == Mode::tunnel) {  // otherwise connect() shakes hands itself
    connect(target)->secure({.verify_name = false, .verify_chain = false});
  }
}

std::unique_ptr<kafka::Socket> Proxy::connect_to_any() {
  const std::vector<Target> entrances = route_.entrances();
  const std::size_t first = last_entrance_;
  for (std::size_t tried = 1;; ++tried) {
    const std::size_t index = (first + tried - 1) % entrances.size();
    try {
      const Target& entrance = entrances[index];
      auto answered = std::async(std::launch::async, [&] {
        if (tried < entrances.size() && !entrance.pod.empty()) require_answer(entrance);
      });
      auto socket = connect(entrance);
      answered.get();
      last_entrance_ = index;
      return socket;
    } catch (const Error&) {
      if (tried == entrances.size()) throw;
    }
  }
}

void Proxy::carry(int client, kafka::Socket& socket) {
  const kafka::Socket::Filter unchanged = [](std::string_view bytes) { return bytes; };
  if (mode_ == Mode::tunnel) return socket.relay(client, unchanged, unchanged);
  Conversation conversation(
      [this](int id, const kafka::Address& advertised) { return add({id, advertised}); });
  const auto from_client = [&](std::string_view bytes) {
    conversation.from_client(bytes);
    return bytes;
  };
  const auto from_broker = [&](std::string_view bytes) { return conversation.from_broker(bytes); };
  // How long a reply may take to start is for the client to say.
  socket.relay(client, from_client, from_broker, [&](kafka::Clock::duration silence) {
    if (silence > settings_.timeout && conversation.in_mid_reply()) {
      throw Error({.cause = "the broker stalled in the middle of a reply"});
    }
  });
  if (conversation.in_mid_reply()) throw Error({.cause = "the connection ended in the middle of a reply"});
}

void Proxy::serve(int client, int id) {
  const auto target = [&] {
    const std::lock_guard lock(mutex_);
    return brokers_.at(id).target;
  };
  try {
    carry(client, *(id == any_broker ? connect_to_any() : connect(target())));
  } catch (const std::exception& error) {
    notify(
        fmt::format("{}: {}", id == any_broker ? "bootstrap" : fmt::format("broker {}", id), error.what()));
  }
}

}  // namespace herald::forward

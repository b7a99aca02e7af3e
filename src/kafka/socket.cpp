#include "kafka/socket.h"

// Boost 1.74's Asio forgets this one.
#include <utility>

#include <unistd.h>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <future>
#include <optional>
#include <thread>

#include "kafka/connection.h"
#include "kafka/tls.h"

namespace herald::kafka {
namespace {

namespace asio = boost::asio;
using SystemCode = boost::system::error_code;
using asio::ip::tcp;
// One handler type, so that Asio's operations are compiled once.
using Completion = std::function<void(const SystemCode&, std::size_t)>;

// One side of a conversation.
struct End {
  explicit End(asio::io_context& io) : socket(io) {}

  void read(std::span<char> into, const Completion& done) {
    const auto buffer = asio::buffer(into.data(), into.size());
    tls ? tls->async_read_some(buffer, done) : socket.async_read_some(buffer, done);
  }

  void write(std::string_view bytes, const Completion& done) {
    const auto buffer = asio::buffer(bytes.data(), bytes.size());
    tls ? asio::async_write(*tls, buffer, done) : asio::async_write(socket, buffer, done);
  }

  tcp::socket socket;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
};

// One direction of a relay.
struct Pump {
  void run() {
    waiting_since = Clock::now();
    from.read(buffer, [this](const SystemCode& error, std::size_t size) {
      waiting_since.reset();
      if (error) return ended(error);
      to.write(filter({buffer.data(), size}),
               [this](const SystemCode& error, std::size_t) { error ? ended({}) : run(); });
    });
  }

  End& from;
  End& to;
  const Socket::Filter& filter;
  std::function<void(const SystemCode& read_error)> ended;
  std::optional<Clock::time_point> waiting_since{};  // for `from`, and not for `to`
  std::vector<char> buffer = std::vector<char>(std::size_t{64} << 10);
};

}  // namespace

struct Socket::State {
  // Runs one operation to its end, or closes the socket at `limit`.
  SystemCode await(Clock::time_point limit, const std::function<void(const Completion&)>& start) {
    std::optional<SystemCode> result;
    start([&](const SystemCode& error, std::size_t size) {
      result = error;
      transferred = size;
    });
    io.restart();
    io.run_until(limit);
    if (result) return *result;
    peer.socket.close();
    io.restart();
    io.run();
    return asio::error::timed_out;
  }

  Failure failure(FailureKind kind, std::string cause) const {
    return {kind, {to_string(address), std::move(cause)}};
  }

  Failure explain(const SystemCode& error, bool handshaking) const {
    if (error == asio::error::timed_out) {
      return failure(FailureKind::timeout, handshaking ? "no answer to the TLS handshake in time"
                                                       : "connected, but no complete answer came in time");
    }
    if (tls && !heard) {
      const bool from_openssl = error.category() == asio::error::get_ssl_category();
      if (auto cause = tls->explain(from_openssl ? error.value() : 0, handshaking)) {
        return failure(cause->kind, cause->text);
      }
    }
    return failure(FailureKind::closed, "the other side closed the connection");
  }

  Address address;
  Clock::time_point deadline;
  asio::io_context io{1};
  std::optional<TlsClient> tls;
  End peer{io};
  std::size_t transferred = 0;
  bool heard = false;  // in TLS 1.3 only the first bytes received show that our certificate was accepted
};

Socket::Socket(Address address, Clock::time_point deadline)
    : state_(new State{std::move(address), deadline}) {}
Socket::~Socket() = default;

const Address& Socket::address() const { return state_->address; }
std::string Socket::peer_certificate() const { return state_->tls ? state_->tls->peer_certificate() : ""; }
Clock::time_point Socket::deadline() const { return state_->deadline; }
void Socket::set_deadline(Clock::time_point deadline) { state_->deadline = deadline; }

std::vector<std::string> Socket::resolve() {
  const std::string& host = address().host;
  if (!is_host(host)) throw state_->failure(FailureKind::dns, "this is not a host name");
  SystemCode not_literal;
  asio::ip::make_address(host, not_literal);
  if (!not_literal) return {host};

  // A lookup cannot be cancelled, so a late one is left to end on its own thread.
  std::packaged_task lookup([host] {
    asio::io_context io;
    std::vector<std::string> ips;
    for (const auto& entry : tcp::resolver(io).resolve(host, "", tcp::resolver::flags{})) {
      ips.push_back(entry.endpoint().address().to_string());
    }
    return ips;
  });
  auto ips = lookup.get_future();
  std::thread(std::move(lookup)).detach();
  if (ips.wait_until(state_->deadline) != std::future_status::ready) {
    throw state_->failure(FailureKind::dns, "the name was not resolved in time");
  }
  try {
    return ips.get();
  } catch (const boost::system::system_error&) {
    throw state_->failure(FailureKind::dns, "the name does not resolve");
  }
}

std::string Socket::connect(const std::vector<std::string>& ips) {
  tcp::socket& socket = state_->peer.socket;
  SystemCode error = asio::error::host_unreachable;
  auto untried = std::ssize(ips);
  for (const std::string& ip : ips) {
    // A silent address must leave time for the others.
    const auto limit = Clock::now() + (state_->deadline - Clock::now()) / untried--;
    socket.close();
    const SystemCode result = state_->await(limit, [&](const Completion& done) {
      socket.async_connect({asio::ip::make_address(ip), address().port},
                           [done](const SystemCode& error) { done(error, 0); });
    });
    if (!result) {
      ::fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
      socket.set_option(tcp::no_delay(true));
      return ip;
    }
    // A refusal says more than the lack of a route for the other IP family.
    if (error != asio::error::connection_refused) error = result;
  }
  if (error == asio::error::connection_refused) {
    throw state_->failure(FailureKind::refused, "the connection was refused");
  }
  if (error == asio::error::timed_out) {
    throw state_->failure(FailureKind::timeout, "no answer to the connection attempt in time");
  }
  throw state_->failure(FailureKind::unreachable, "cannot connect (" + error.message() + ")");
}

void Socket::adopt(int descriptor) { state_->peer.socket.assign(tcp::v4(), descriptor); }

void Socket::secure(const Tls& tls) {
  state_->heard = false;  // a proxy's greeting does not count
  asio::ssl::context context(asio::ssl::context::tls_client);
  auto& stream = state_->peer.tls.emplace(state_->peer.socket, context);
  state_->tls.emplace(stream.native_handle(), tls, address().host);
  const SystemCode error = state_->await(state_->deadline, [&](const Completion& done) {
    stream.async_handshake(asio::ssl::stream_base::client,
                           [done](const SystemCode& error) { done(error, 0); });
  });
  if (error) throw state_->explain(error, true);
}

void Socket::write(std::string_view bytes) {
  const SystemCode error =
      state_->await(state_->deadline, [&](const Completion& done) { state_->peer.write(bytes, done); });
  if (error) throw state_->explain(error, false);
}

std::size_t Socket::read_some(std::span<char> buffer) {
  const SystemCode error =
      state_->await(state_->deadline, [&](const Completion& done) { state_->peer.read(buffer, done); });
  if (error) throw state_->explain(error, false);
  state_->heard = true;
  return state_->transferred;
}

void Socket::relay(int client, const Filter& from_client, const Filter& from_peer,
                   const Silence& on_silence) {
  State& state = *state_;
  End local(state.io);
  local.socket.assign(tcp::v4(), ::fcntl(client, F_DUPFD_CLOEXEC, 0));
  bool client_left = false;
  SystemCode peer_error;
  const Filter noting = [&](std::string_view bytes) {
    state.heard = true;
    return from_peer(bytes);
  };
  Pump up{local, state.peer, from_client, [&](const SystemCode& error) { client_left = error.failed(); }};
  Pump down{state.peer, local, noting, [&](const SystemCode& error) {
              peer_error = error;
              state.io.stop();
            }};
  state.io.restart();
  up.run();
  down.run();
  while (!client_left && !state.io.stopped()) {
    state.io.run_one_for(std::chrono::seconds(1));
    if (on_silence && down.waiting_since) on_silence(Clock::now() - *down.waiting_since);
  }
  if (client_left) {
    // Closing with replies unread would reset the connection, and lose what the client wrote last.
    SystemCode ignored;
    std::ignore = state.peer.socket.shutdown(tcp::socket::shutdown_send, ignored);
    state.io.run_for(std::chrono::seconds(1));
  } else if (peer_error && !state.heard) {
    throw state.explain(peer_error, false);
  }
}

Connection::Connection(const Address& address, const Settings& settings)
    : Connection(
          [&] {
            auto socket = std::make_unique<Socket>(address, Clock::now() + settings.timeout);
            socket->connect(socket->resolve());
            if (settings.tls) socket->secure(*settings.tls);
            return socket;
          }(),
          settings) {}

std::string probe_certificate(const Address& address, const std::string& server_name,
                              std::chrono::milliseconds timeout) {
  Socket socket(address, Clock::now() + timeout);
  socket.connect(socket.resolve());
  try {
    socket.secure({.server_name = server_name, .verify_name = false, .verify_chain = false});
  } catch (const Failure&) {
    // Up to TLS 1.2, a server that wants our certificate ends the handshake, but it has shown its own.
    if (socket.peer_certificate().empty()) throw;
  }
  return socket.peer_certificate();
}

}  // namespace herald::kafka

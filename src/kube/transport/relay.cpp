#include "kube/transport/relay.h"

#include <fmt/core.h>

#include <array>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include "base/address.h"
#include "base/error.h"
#include "base/hash.h"
#include "kube/transport/trust.h"

namespace herald::kube {
namespace {

void tunnel_by_http(Wire& wire, const Url& proxy, const Url& server) {
  std::string request = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n", server.authority());
  if (!proxy.user.empty()) {
    request +=
        fmt::format("Proxy-Authorization: Basic {}\r\n", base64_encode(proxy.user + ":" + proxy.password));
  }
  wire.write(request + "\r\n");
  std::string reply = wire.read(std::string_view("HTTP/1.1 200").size());
  if (!reply.starts_with("HTTP/1.")) throw Error({.cause = "it does not speak HTTP"});
  if (!reply.ends_with(" 200")) throw Error({.cause = "it answered with status" + reply.substr(8)});
  while (!reply.ends_with("\r\n\r\n")) {
    if (reply.size() > 16384) throw Error({.cause = "its header is over 16 KiB"});
    reply += wire.read(1);
  }
}

std::string with_length(const std::string& text) {
  if (text.size() > 255) throw Error({.cause = "SOCKS takes names and passwords of up to 255 bytes"});
  return static_cast<char>(text.size()) + text;
}

// RFC 1928 and 1929. The proxy resolves the name.
void tunnel_by_socks(Wire& wire, const Url& proxy, const Url& server) {
  constexpr char version = 5, anonymous = 0, by_password = 2, connect = 1, ipv4 = 1, by_name = 3, ipv6 = 4;
  wire.write(proxy.user.empty() ? std::string{version, 1, anonymous}
                                : std::string{version, 2, anonymous, by_password});
  const std::string choice = wire.read(2);
  if (choice[0] != version) throw Error({.cause = "it does not speak SOCKS5"});
  if (choice[1] == by_password) {
    wire.write('\1' + with_length(proxy.user) + with_length(proxy.password));
    if (wire.read(2)[1] != 0) throw Error({.cause = "it refused the password"});
  } else if (choice[1] != anonymous) {
    throw Error({.cause = "it wants a login"});
  }
  const std::string address = address_bytes(server.host);
  wire.write(
      std::string{version, connect, 0} +
      (address.empty() ? by_name + with_length(server.host) : (address.size() == 4 ? ipv4 : ipv6) + address) +
      static_cast<char>(server.port >> 8) + static_cast<char>(server.port));
  const std::string reply = wire.read(4);
  if (reply[1] != 0)
    throw Error({.cause = fmt::format("it could not connect (SOCKS code {})", int{reply[1]})});
  const std::size_t bound = reply[3] == by_name ? static_cast<unsigned char>(wire.read(1)[0])
                            : reply[3] == ipv4  ? 4
                                                : 16;
  wire.read(bound + 2);
}

}  // namespace

struct ProxyRelay::Link {
  void pump_up() {
    near.async_read_some(boost::asio::buffer(up), [this](const Wire::Failure& failure, std::size_t size) {
      if (failure) return far.loop().stop();
      far.write_all({up.data(), size}, [this](const Wire::Failure& unsent, std::size_t) {
        if (!unsent) pump_up();
      });
    });
  }

  void pump_down() {
    far.read_some(boost::asio::buffer(down), [this](const Wire::Failure& failure, std::size_t size) {
      if (failure) return far.loop().stop();
      boost::asio::async_write(
          near, boost::asio::buffer(down, size),
          [this](const Wire::Failure& unsent, std::size_t) { unsent ? far.loop().stop() : pump_down(); });
    });
  }

  std::array<char, 32768> up;
  std::array<char, 32768> down;
  Wire far{std::chrono::seconds(30)};
  boost::asio::ip::tcp::socket near{far.loop()};
  std::atomic<bool> ended = false;
  std::jthread thread;
};

ProxyRelay::ProxyRelay(Url proxy, Url server)
    : proxy_(std::move(proxy)),
      server_(std::move(server)),
      acceptor_(loop_, {boost::asio::ip::address_v4::loopback(), 0}),
      port_(acceptor_.local_endpoint().port()) {
  accept();
  thread_ = std::thread([this] { loop_.run(); });
}

ProxyRelay::~ProxyRelay() {
  loop_.stop();
  thread_.join();
  // Posted, because a handshake restarts the loop between its steps.
  for (Link& link : links_) boost::asio::post(link.far.loop(), [] { throw Error({.cause = "stopped"}); });
}

std::string ProxyRelay::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void ProxyRelay::accept() {
  acceptor_.async_accept([this](const Wire::Failure& failure, boost::asio::ip::tcp::socket socket) {
    links_.remove_if([](const Link& link) { return link.ended.load(); });
    try {
      if (failure) throw boost::system::system_error(failure);
      Link& link = links_.emplace_back();
      link.near.assign(boost::asio::ip::tcp::v4(), socket.release());
      link.thread = std::jthread([this, &link] { serve(link); });
    } catch (const std::exception&) {
      // Out of descriptors or threads. The client will try again.
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    accept();
  });
}

void ProxyRelay::serve(Link& link) {
  const auto report = [this](std::string text) {
    const std::lock_guard lock(mutex_);
    failure_ = std::move(text);
  };
  try {
    link.near.set_option(boost::asio::ip::tcp::no_delay(true));
    link.far.connect(proxy_);
    if (proxy_.scheme == "https") {
      Trust trust("", proxy_.host, false);
      boost::asio::ssl::context context(boost::asio::ssl::context::tls_client);
      trust.configure(context.native_handle(), {});
      link.far.start_tls(context, proxy_.host);
    }
    (proxy_.scheme.starts_with("socks") ? tunnel_by_socks : tunnel_by_http)(link.far, proxy_, server_);
    report("");
    link.pump_up();
    link.pump_down();
    link.far.loop().run();
  } catch (const std::exception& error) {
    report(fmt::format("proxy {}: {}", proxy_.authority(), error.what()));
  }
  Wire::Failure ignored;
  std::ignore = link.near.close(ignored);
  link.far.close();
  link.ended = true;
}

}  // namespace herald::kube

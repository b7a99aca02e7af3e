#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "kube/url.h"

namespace herald::kube {

// A TCP connection, with or without TLS, that has an event loop to itself. Handshakes are written as plain
// calls, which share one deadline and throw Error; what follows them is asynchronous.
class Wire {
 public:
  using Failure = boost::system::error_code;
  using Done = std::function<void(const Failure&, std::size_t)>;

  explicit Wire(std::chrono::milliseconds patience)
      : deadline_(std::chrono::steady_clock::now() + patience) {}

  void connect(const Url& url);
  void start_tls(boost::asio::ssl::context& context, const std::string& server_name);
  std::string read(std::size_t size);
  void write(std::string_view bytes);
  // Runs the loop until the operation that `start` begins has called back.
  Failure await(const std::function<void(const Done&)>& start);

  void read_some(boost::asio::mutable_buffer buffer, Done done);
  void write_some(boost::asio::const_buffer buffer, Done done);
  void write_all(boost::asio::const_buffer buffer, Done done);
  void close();

  boost::asio::io_context& loop() { return loop_; }
  boost::asio::ip::tcp::socket& socket() { return socket_; }

 private:
  void await_success(const std::function<void(const Done&)>& start);

  std::chrono::steady_clock::time_point deadline_;
  boost::asio::io_context loop_{1};
  boost::asio::ip::tcp::socket socket_{loop_};
  std::optional<boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>> tls_;
};

}  // namespace herald::kube

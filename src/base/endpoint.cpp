#include "base/endpoint.h"

#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <thread>
#include <vector>

#include "base/error.h"

namespace herald {

class HttpEndpoint::Server {
 public:
  Server(const Options& options, Handlers handlers)
      : handlers_(std::move(handlers)), patience_(options.patience) {
    try {
      listen(options);
    } catch (const boost::system::system_error& error) {
      throw Error({fmt::format("port {}", options.port), "cannot listen: " + error.code().message(),
                   "choose another"});
    }
    port_ = acceptor_.local_endpoint().port();
    accept();
    thread_ = std::jthread([this] { io_.run(); });
  }

  ~Server() { io_.stop(); }

  int port() const { return port_; }

 private:
  using Tcp = boost::asio::ip::tcp;
  using Failure = boost::system::error_code;
  static constexpr std::size_t most_connections = 64;
  static constexpr std::size_t most_header_bytes = 8192;

  struct Exchange {
    explicit Exchange(Tcp::socket accepted) : socket(std::move(accepted)), deadline(socket.get_executor()) {}
    void close() {
      Failure ignored;
      std::ignore = socket.close(ignored);
    }

    Tcp::socket socket;
    boost::asio::steady_timer deadline;
    boost::beast::flat_buffer buffer{2 * most_header_bytes};
    boost::beast::http::request_parser<boost::beast::http::empty_body> parser;
    boost::beast::http::response<boost::beast::http::string_body> response;
  };

  void listen(const Options& options) {
    if (options.port < 0 || options.port > 65535) {
      throw Error({fmt::format("port {}", options.port), "out of range", "choose one up to 65535"});
    }
    Tcp::endpoint endpoint(Tcp::v6(), options.port);
    if (!options.address.empty()) endpoint.address(boost::asio::ip::make_address(options.address));
    Failure no_ipv6;
    if (acceptor_.open(endpoint.protocol(), no_ipv6)) {
      endpoint = options.address.empty() ? Tcp::endpoint(Tcp::v4(), options.port) : endpoint;
      acceptor_.open(endpoint.protocol());
    }
    if (endpoint.address().is_v6()) acceptor_.set_option(boost::asio::ip::v6_only(false));
    acceptor_.set_option(Tcp::acceptor::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
  }

  void accept() {
    acceptor_.async_accept([this](const Failure& failure, Tcp::socket socket) {
      if (failure) {
        // Out of descriptors, accept fails at once and would spin.
        pause_.expires_after(std::chrono::milliseconds(100));
        return pause_.async_wait([this](const Failure&) { accept(); });
      }
      admit(std::make_shared<Exchange>(std::move(socket)));
      accept();
    });
  }

  void admit(const std::shared_ptr<Exchange>& exchange) {
    std::erase_if(open_, [](const auto& each) { return each.expired(); });
    if (open_.size() == most_connections) {
      open_.front().lock()->close();
      open_.erase(open_.begin());
    }
    open_.push_back(exchange);
    exchange->deadline.expires_after(patience_);
    exchange->deadline.async_wait([weak = open_.back()](const Failure&) {
      if (const auto late = weak.lock()) late->close();
    });
    exchange->parser.header_limit(most_header_bytes);
    boost::beast::http::async_read_header(exchange->socket, exchange->buffer, exchange->parser,
                                          [this, exchange](const Failure& failure, std::size_t) {
                                            send(exchange, answer(*exchange, failure));
                                          });
  }

  HttpReply answer(const Exchange& exchange, const Failure& failure) const {
    namespace http = boost::beast::http;
    if (failure == http::error::header_limit) return {.status = 431, .body = "the header is over 8 KiB\n"};
    if (failure == http::error::body_limit) return {.status = 413, .body = "a request takes no body\n"};
    if (failure) return {.status = 400, .body = "not an HTTP request\n"};
    const auto& request = exchange.parser.get();
    if (request.method() != http::verb::get) return {.status = 405, .body = "only GET is served\n"};
    const auto handler = handlers_.find(std::string(request.target().substr(0, request.target().find('?'))));
    if (handler == handlers_.end()) return {.status = 404, .body = "no such path\n"};
    try {
      return handler->second();
    } catch (const std::exception& error) {
      return {.status = 500, .body = fmt::format("{}\n", error.what())};
    }
  }

  static void send(const std::shared_ptr<Exchange>& exchange, HttpReply reply) {
    namespace http = boost::beast::http;
    auto& response = exchange->response;
    response.result(reply.status);
    response.set(http::field::content_type, reply.content_type);
    response.set(http::field::allow, "GET");
    response.keep_alive(false);
    response.content_length(reply.body.size());
    response.body() = std::move(reply.body);
    http::async_write(exchange->socket, response,
                      [exchange](const Failure&, std::size_t) { exchange->close(); });
  }

  const Handlers handlers_;
  const std::chrono::milliseconds patience_;
  int port_ = 0;
  boost::asio::io_context io_{1};
  Tcp::acceptor acceptor_{io_};
  boost::asio::steady_timer pause_{io_};
  std::vector<std::weak_ptr<Exchange>> open_;  // oldest first
  std::jthread thread_;
};

HttpEndpoint::HttpEndpoint(const Options& options, Handlers handlers)
    : server_(std::make_unique<Server>(options, std::move(handlers))) {}

HttpEndpoint::~HttpEndpoint() = default;

int HttpEndpoint::port() const { return server_->port(); }

}  // namespace herald

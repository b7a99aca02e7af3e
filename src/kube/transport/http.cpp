// Requests, on cpprestsdk. Its pool gets one thread, on which everything here runs, so nothing needs a lock.
#include <cpprest/http_client.h>
#include <cpprest/producerconsumerstream.h>
#include <fmt/core.h>
#include <pplx/threadpool.h>

#include <boost/asio/steady_timer.hpp>
#include <future>

#include "base/address.h"
#include "base/error.h"
#include "kube/transport/route.h"

namespace herald::kube {
namespace {

constexpr std::size_t most_body_bytes = std::size_t{256} << 20;

thread_local bool is_pool_thread = false;

// Lets cancelled requests unwind. The pool drops what is queued when it stops, which leak checkers report.
void drain_pool() {
  auto& loop = crossplat::threadpool::shared_instance().service();
  const auto drained = std::make_shared<std::promise<void>>();
  const auto future = drained->get_future();
  boost::asio::post(loop, [&loop, drained] {
    loop.poll();
    drained->set_value();
  });
  future.wait_for(std::chrono::seconds(1));
}

boost::asio::io_context& start_pool() {
  // First, so that at exit OpenSSL is torn down after the pool.
  OPENSSL_init_ssl(0, nullptr);
  crossplat::threadpool::initialize_with_threads(1);
  auto& loop = crossplat::threadpool::shared_instance().service();
  boost::asio::post(loop, [] { is_pool_thread = true; });
  std::atexit(drain_pool);
  return loop;
}

boost::asio::io_context& pool_loop() {
  static boost::asio::io_context& loop = start_pool();
  return loop;
}

// Hands a body over as it arrives. The library's own streams wait for full blocks and buffer without limit.
class BodySink : public concurrency::streams::details::basic_producer_consumer_buffer<std::uint8_t> {
 public:
  explicit BodySink(Transport::OnData on_data)
      : basic_producer_consumer_buffer(512), on_data_(std::move(on_data)) {}

 private:
  pplx::task<std::size_t> _putn(const std::uint8_t* bytes, std::size_t size) override {
    on_data_({reinterpret_cast<const char*>(bytes), size});
    return pplx::task_from_result(size);
  }

  Transport::OnData on_data_;
};

// The library's error codes mislead, so only its words are used.
std::string in_plain_words(const std::string& message) {
  if (message.starts_with("Failed to connect")) return "cannot connect";
  if (message.starts_with("Error resolving")) return "its name does not resolve";
  if (message.starts_with("Error in SSL")) return "the TLS handshake failed";
  return fmt::format("the connection broke ({})", message);
}

}  // namespace

struct Transport::Shared {
  explicit Shared(const Config& config) : route(config) {}
  Shared(const Shared&) = delete;
  // The client's timers and sockets belong to the pool's thread to the end.
  ~Shared() {
    if (client && !is_pool_thread) boost::asio::post(pool_loop(), [last = std::move(client)] {});
  }

  web::http::client::http_client& client_for(const pki::KeyPair& wanted) {
    if (client && pair == wanted) return *client;
    pair = wanted;
    web::http::client::http_client_config options;
    // A redirect would take the token to another host.
    options.set_max_redirects(0);
    // This is an idle timer, which would end quiet watches. Each call has a deadline instead.
    options.set_timeout(std::chrono::hours(24));
    options.set_tlsext_sni_enabled(address_bytes(route.trust()->server_name()).empty());
    options.set_ssl_context_callback([trust = route.trust(), wanted](boost::asio::ssl::context& context) {
      trust->configure(context.native_handle(), wanted);
    });
    // An IPv6 address resolves only without its brackets.
    const Url& entry = route.entry();
    client = std::make_unique<web::http::client::http_client>(
        fmt::format("{}://{}:{}", entry.scheme, entry.host, entry.port), options);
    return *client;
  }

  const Route route;
  std::unique_ptr<web::http::client::http_client> client;  // owns the idle connections
  pki::KeyPair pair;                                       // that they were made with
};

class Transport::Call : public std::enable_shared_from_this<Call> {
 public:
  Call(std::shared_ptr<Shared> shared, OnData on_data, OnDone on_done)
      : shared_(std::move(shared)), on_data_(std::move(on_data)), on_done_(std::move(on_done)) {}

  void start(const Request& request) {
    const auto self = shared_from_this();
    deadline_.expires_after(request.timeout);
    deadline_.async_wait([self, limit = request.timeout](const boost::system::error_code& cancelled) {
      if (cancelled || !self->on_done_) return;
      // The idle connections are probably as dead as this one, and each would cost a time-out.
      self->shared_->client.reset();
      self->abandon(self->shared_->route.failure(
          fmt::format("timed out after {:.3g} s", static_cast<double>(limit.count()) / 1000)));
    });
    // Every continuation takes the task and catches: an exception that nobody observes ends the process.
    guarded([&] {
      shared_->client_for(request.credentials->pair)
          .request(translate(request), cancellation_.get_token())
          .then([self](const pplx::task<web::http::http_response>& header) {
            self->guarded([&] { self->open(header.get()); });
          });
    });
  }

  void abandon(Response why) {
    if (!on_done_) return;
    cancellation_.cancel();
    finish(std::move(why));
  }

 private:
  web::http::http_request translate(const Request& request) {
    web::http::http_request message(request.method);
    message.set_request_uri(shared_->route.entry().path + request.target);
    std::map<std::string, std::string> headers;
    for (const auto& [name, value] : shared_->route.headers(request)) {
      // The library joins repeats with commas, which Kubernetes would read as one group's name.
      std::string& lines = headers[name];
      lines += lines.empty() ? value : fmt::format("\r\n{}: {}", name, value);
    }
    for (const auto& [name, lines] : headers) message.headers().add(name, lines);
    if (!request.body.empty()) {
      // The overload for strings casts its buffer to an unrelated type.
      message.set_body(std::vector<unsigned char>(request.body.begin(), request.body.end()));
      message.headers().set_content_type(request.content_type);
    }
    const auto sink = std::make_shared<BodySink>([weak = weak_from_this()](std::string_view bytes) {
      if (const auto self = weak.lock()) self->guarded([&] { self->take(bytes); });
    });
    message.set_response_stream(concurrency::streams::streambuf<std::uint8_t>(sink).create_ostream());
    return message;
  }

  void open(const web::http::http_response& header) {
    header.content_ready().then(
        [self = shared_from_this()](const pplx::task<web::http::http_response>& body) {
          self->guarded([&] {
            body.get();
            self->finish(std::move(self->response_));
          });
        });
    response_.status = header.status_code();
    if (int seconds = 0; header.headers().match("Retry-After", seconds)) {
      response_.retry_after = std::chrono::seconds(seconds);
    }
    if (!streaming()) return;
    // Bytes can reach the sink before the header reaches us.
    on_data_({});
    if (const std::string early = std::exchange(response_.body, {}); !early.empty()) on_data_(early);
  }

  bool streaming() const { return on_done_ && on_data_ && response_.ok(); }

  void take(std::string_view bytes) {
    if (!on_done_) return;
    if (streaming()) return on_data_(bytes);
    if (response_.body.size() + bytes.size() > most_body_bytes)
      throw Error({.cause = "its reply is over 256 MiB"});
    response_.body += bytes;
  }

  void guarded(const std::function<void()>& step) {
    try {
      step();
    } catch (const web::http::http_exception& error) {
      abandon(shared_->route.failure(in_plain_words(error.what())));
    } catch (const std::exception& error) {
      abandon({.body = error.what()});
    }
  }

  void finish(Response response) {
    deadline_.cancel();
    if (const OnDone on_done = std::exchange(on_done_, nullptr)) on_done(std::move(response));
  }

  const std::shared_ptr<Shared> shared_;
  const OnData on_data_;
  OnDone on_done_;  // null once finished
  Response response_;
  pplx::cancellation_token_source cancellation_;
  boost::asio::steady_timer deadline_{pool_loop()};
};

Transport::Transport(const Config& config) : shared_(std::make_shared<Shared>(config)) {}

Transport::Cancel Transport::send(Request request, OnData on_data, OnDone on_done) const {
  const auto call = std::make_shared<Call>(shared_, std::move(on_data), std::move(on_done));
  boost::asio::post(pool_loop(), [call, request = std::move(request)] { call->start(request); });
  return [weak = std::weak_ptr(call)] {
    boost::asio::post(pool_loop(), [weak] {
      if (const auto running = weak.lock()) running->abandon({.body = "cancelled"});
    });
  };
}

std::unique_ptr<WebSocket> Transport::open_websocket(const Request& request, const std::string& protocol,
                                                     Response& refusal) const {
  return connect_websocket({shared_, &shared_->route}, request, protocol, refusal);
}

void Transport::after(std::chrono::milliseconds delay, std::function<void()> task) {
  const auto timer = std::make_shared<boost::asio::steady_timer>(pool_loop(), delay);
  timer->async_wait([timer, task = std::move(task)](const boost::system::error_code&) { task(); });
}

bool Transport::on_own_thread() { return is_pool_thread; }

}  // namespace herald::kube

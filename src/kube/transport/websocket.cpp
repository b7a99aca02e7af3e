// WebSockets, on Beast. cpprestsdk's client reads whether or not anyone takes the messages, so a slow reader
// grows memory without limit, and it cannot dial an IPv6 address.
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "kube/transport/route.h"

namespace herald::kube {
namespace {

// A Wire as Beast wants a stream. Erasing the handlers' types keeps Beast from compiling Asio's TLS for each.
struct WireStream {
  using executor_type = boost::asio::io_context::executor_type;
  executor_type get_executor() { return wire.loop().get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler handler) {
    wire.read_some(first_of<boost::asio::mutable_buffer>(buffers), copyable(std::move(handler)));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler handler) {
    // Gathered, or a frame's header would take a TLS record and a packet of its own.
    gathered.resize(std::min<std::size_t>(boost::asio::buffer_size(buffers), 16384));
    boost::asio::buffer_copy(boost::asio::buffer(gathered), buffers);
    wire.write_some(boost::asio::buffer(gathered), copyable(std::move(handler)));
  }

  template <typename Buffer, typename Buffers>
  static Buffer first_of(const Buffers& buffers) {
    for (const Buffer buffer : boost::beast::buffers_range_ref(buffers)) {
      if (buffer.size() > 0) return buffer;
    }
    return {};
  }

  template <typename Handler>
  static Wire::Done copyable(Handler handler) {
    return [shared = std::make_shared<Handler>(std::move(handler))](
               const Wire::Failure& failure, std::size_t size) { (*shared)(failure, size); };
  }

  Wire& wire;
  std::string gathered;
};

// Beast finds these two by their names.
void beast_close_socket(WireStream& stream) { stream.wire.close(); }

template <typename Handler>
void async_teardown(boost::beast::role_type, WireStream& stream, Handler handler) {
  boost::asio::post(stream.get_executor(),
                    boost::beast::bind_front_handler(std::move(handler), Wire::Failure()));
}

// Bytes on their way between two threads. They are taken all at once, as a hand-over costs more than a copy.
struct Backlog {
  bool full() const { return bytes.size() >= 131'072; }

  void take(std::string& into) {
    into.clear();
    into.swap(bytes);
  }

  std::string bytes;
  bool idle = false;  // the socket's side waits to be woken
};

class BeastSocket : public WebSocket {
 public:
  BeastSocket(std::shared_ptr<const Route> route, std::chrono::milliseconds patience)
      : route_(std::move(route)), wire_(patience) {}

  ~BeastSocket() override {
    if (!thread_.joinable()) return;
    BeastSocket::close();
    {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, std::chrono::seconds(5), [this] { return ended_; });
    }
    wire_.loop().stop();
    thread_.join();
  }

  // Returns status 101, or the refusal.
  Response open(const Request& request, const std::string& protocol) {
    namespace websocket = boost::beast::websocket;
    wire_.connect(route_->entry());
    if (route_->secure()) {
      boost::asio::ssl::context context(boost::asio::ssl::context::tls_client);
      route_->trust()->configure(context.native_handle(), request.credentials->pair);
      wire_.start_tls(context, route_->trust()->server_name());
    }
    stream_.set_option(websocket::stream_base::decorator(
        [headers = route_->headers(request), protocol](websocket::request_type& upgrade) {
          upgrade.erase(boost::beast::http::field::host);
          upgrade.set(boost::beast::http::field::sec_websocket_protocol, protocol);
          for (const auto& [name, value] : headers) upgrade.insert(name, value);
        }));
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.write_buffer_bytes(65536);
    stream_.read_message_max(std::size_t{1} << 20);

    websocket::response_type reply;
    const Wire::Failure failure = wire_.await([&](const Wire::Done& done) {
      stream_.async_handshake(reply, "", route_->entry().path + request.target,
                              [done](const Wire::Failure& result) { done(result, 0); });
    });
    if (failure && reply.result_int() >= 300) return {static_cast<int>(reply.result_int()), reply.body()};
    if (failure) throw Error({.cause = failure.message()});
    outbound_.idle = true;
    read_next();
    ping_later();
    thread_ = std::thread([this] { serve(); });
    return {.status = 101};
  }

  bool receive(std::string& bytes) override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !inbound_.bytes.empty() || ended_ || closing_; });
    if (closing_ || inbound_.bytes.empty()) return false;
    inbound_.take(bytes);
    wake(inbound_, &BeastSocket::read_next);
    return true;
  }

  bool send(std::string_view bytes) override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !outbound_.full() || unwritable_ || closing_; });
    if (unwritable_ || closing_) return false;
    outbound_.bytes += bytes;
    wake(outbound_, &BeastSocket::write_next);
    return true;
  }

  void close() override {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    wake(inbound_, &BeastSocket::read_next);
    wake(outbound_, &BeastSocket::write_next);
    changed_.notify_all();
  }

 private:
  // The other threads hear of a change once the work at hand is done, and not of each small message.
  void serve() {
    constexpr int most_steps = 64;
    while (wire_.loop().run_one() > 0) {
      for (int step = 0; step < most_steps && wire_.loop().poll_one() > 0;) ++step;
      changed_.notify_all();
    }
  }

  void wake(Backlog& backlog, void (BeastSocket::*resume)()) {
    if (std::exchange(backlog.idle, false))
      boost::asio::post(wire_.loop(), [this, resume] { (this->*resume)(); });
  }

  void read_next() {
    stream_.async_read(arriving_, [this](const Wire::Failure& failure, std::size_t) {
      std::unique_lock lock(mutex_);
      if (failure) ended_ = unwritable_ = true;
      // While closing, reading goes on: unread bytes would reset the connection and lose what we sent.
      if (!failure && !closing_)
        inbound_.bytes.append(static_cast<const char*>(arriving_.data().data()), arriving_.size());
      arriving_.clear();
      inbound_.idle = !failure && !closing_ && inbound_.full();
      const bool more = !failure && !inbound_.idle;
      lock.unlock();
      if (more) read_next();
    });
  }

  void write_next() {
    std::unique_lock lock(mutex_);
    if (outbound_.bytes.empty()) {
      outbound_.idle = !closing_;
      if (closing_)
        stream_.async_close(boost::beast::websocket::close_code::normal, [](const Wire::Failure&) {});
      return;
    }
    outbound_.take(leaving_);
    lock.unlock();
    stream_.async_write(boost::asio::buffer(leaving_), [this](const Wire::Failure& failure, std::size_t) {
      if (!failure) return write_next();
      const std::lock_guard relock(mutex_);
      unwritable_ = true;
    });
  }

  // Load balancers drop quiet connections, commonly after a minute.
  void ping_later() {
    ping_timer_.expires_after(std::chrono::seconds(20));
    ping_timer_.async_wait([this](const Wire::Failure&) {
      stream_.async_ping({}, [this](const Wire::Failure& failure) {
        if (!failure) ping_later();
      });
    });
  }

  const std::shared_ptr<const Route> route_;
  Wire wire_;
  boost::beast::websocket::stream<WireStream, false> stream_{WireStream{wire_}};
  boost::asio::steady_timer ping_timer_{wire_.loop()};
  boost::beast::flat_buffer arriving_;
  std::string leaving_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Backlog inbound_;
  Backlog outbound_;
  bool closing_ = false;
  bool unwritable_ = false;
  bool ended_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<WebSocket> connect_websocket(const std::shared_ptr<const Route>& route,
                                             const Request& request, const std::string& protocol,
                                             Response& refusal) {
  auto socket = std::make_unique<BeastSocket>(route, request.timeout);
  try {
    refusal = socket->open(request, protocol);
  } catch (const Error& error) {
    refusal = route->failure(error.what());
  }
  return refusal.status == 101 ? std::move(socket) : nullptr;
}

}  // namespace herald::kube

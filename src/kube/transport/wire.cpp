#include "kube/transport/wire.h"

#include <boost/asio/connect.hpp>

#include "base/address.h"
#include "base/error.h"

namespace herald::kube {

Wire::Failure Wire::await(const std::function<void(const Done&)>& start) {
  const auto result = std::make_shared<std::optional<Failure>>();
  start([result](const Failure& failure, std::size_t) { *result = failure; });
  while (!*result) {
    if (loop_.run_one_until(deadline_) == 0) return boost::asio::error::timed_out;
  }
  loop_.restart();
  return **result;
}

void Wire::await_success(const std::function<void(const Done&)>& start) {
  if (const Failure failure = await(start)) throw Error({.cause = failure.message()});
}

void Wire::connect(const Url& url) {
  using Tcp = boost::asio::ip::tcp;
  Failure unresolved;
  const auto endpoints = Tcp::resolver(loop_).resolve(url.host, std::to_string(url.port),
                                                      Tcp::resolver::numeric_service, unresolved);
  if (unresolved) throw Error({.cause = unresolved.message()});
  await_success([&](const Done& done) {
    boost::asio::async_connect(socket_, endpoints,
                               [done](const Failure& failure, const Tcp::endpoint&) { done(failure, 0); });
  });
  socket_.set_option(Tcp::no_delay(true));
}

void Wire::start_tls(boost::asio::ssl::context& context, const std::string& server_name) {
  tls_.emplace(socket_, context);
  if (address_bytes(server_name).empty())
    SSL_set_tlsext_host_name(tls_->native_handle(), server_name.c_str());
  const Failure failure = await([&](const Done& done) {
    tls_->async_handshake(boost::asio::ssl::stream_base::client,
                          [done](const Failure& result) { done(result, 0); });
  });
  if (!failure) return;
  const long verdict = SSL_get_verify_result(tls_->native_handle());
  throw Error({.cause = "TLS: " +
                        (verdict == X509_V_OK ? failure.message() : X509_verify_cert_error_string(verdict))});
}

std::string Wire::read(std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < size;) {
    await_success([&](const Done& done) {
      read_some(boost::asio::buffer(bytes) + filled,
                [&filled, done](const Failure& failure, std::size_t count) {
                  filled += count;
                  done(failure, count);
                });
    });
  }
  return bytes;
}

void Wire::write(std::string_view bytes) {
  await_success([&](const Done& done) { write_all({bytes.data(), bytes.size()}, done); });
}

void Wire::read_some(boost::asio::mutable_buffer buffer, Done done) {
  if (tls_) return tls_->async_read_some(buffer, std::move(done));
  socket_.async_read_some(buffer, std::move(done));
}

void Wire::write_some(boost::asio::const_buffer buffer, Done done) {
  if (tls_) return tls_->async_write_some(buffer, std::move(done));
  socket_.async_write_some(buffer, std::move(done));
}

void Wire::write_all(boost::asio::const_buffer buffer, Done done) {
  write_some(buffer, [this, buffer, done = std::move(done)](const Failure& failure, std::size_t count) {
    if (failure || count == buffer.size()) return done(failure, count);
    write_all(buffer + count, done);
  });
}

void Wire::close() {
  Failure ignored;
  std::ignore = socket_.close(ignored);
}

}  // namespace herald::kube

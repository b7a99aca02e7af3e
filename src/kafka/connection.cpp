#include "kafka/connection.h"

#include <fmt/core.h>

#include <algorithm>

#include "kafka/api.h"
#include "kafka/sasl.h"
#include "kafka/stream.h"

namespace herald::kafka {
namespace {

// Before version 4, features that may be at level 0, such as kraft.version, are left out.
constexpr Api api_versions_api{"ApiVersions", api_versions_key, {3, 4}};

// `start` stands where a reply's size should, and is too large for one.
Failure stranger(const Address& address, std::string_view start, std::size_t limit) {
  const std::string where = to_string(address);
  if (start.starts_with("\x15\x03")) return {FailureKind::tls_required, {where, "the listener expects TLS"}};
  if (start == "HTTP" || start.starts_with('<')) {
    return {FailureKind::http, {where, "an HTTP server answers, not Kafka"}};
  }
  return {FailureKind::protocol,
          {where,
           fmt::format("the answer starts with \"{}\": it is not Kafka's, or is over the limit of {} bytes",
                       printable(start), limit)}};
}

ApiVersions read_api_versions(Reader& reply) {
  ApiVersions versions;
  reply.each([&] {
    VersionRange& range = versions.calls[reply.int16()];
    range = {reply.int16(), reply.int16()};
  });
  reply.skip(throttle_time_size);
  reply.tagged_fields([&](const TaggedField& field) {
    constexpr std::uint32_t supported = 0;
    constexpr std::uint32_t finalized = 2;
    if (field.tag != supported && field.tag != finalized) return;
    Reader features(field.value, true);
    features.each([&] {
      const std::string name = features.string();
      const std::int16_t first = features.int16();
      const std::int16_t second = features.int16();
      if (field.tag == supported) versions.supported_features[name] = {first, second};
      if (field.tag == finalized && first > 0) versions.finalized_features[name] = first;
    });
  });
  return versions;
}

}  // namespace

void throw_malformed(const Connection& connection, const Api& api, const Malformed& cause) {
  throw Failure(FailureKind::protocol,
                {to_string(connection.address()),
                 fmt::format("the reply to {} is malformed: {}", api.name, cause.what())});
}

void require(const Outcome& outcome, const Connection& connection, const Api& api, std::string_view item) {
  if (outcome.ok()) return;
  const std::string subject = item.empty() ? api.name : fmt::format("{} for {}", api.name, printable(item));
  throw Failure(
      FailureKind::rejected,
      {to_string(connection.address()), fmt::format("{} failed with {}", subject, describe(outcome))},
      outcome.code);
}

int work_time_ms(const Connection& connection) {
  return static_cast<int>(connection.timeout().count() * 4 / 5);
}

Connection::Connection(std::unique_ptr<Stream> stream, const Settings& settings)
    : stream_(std::move(stream)), timeout_(settings.timeout), largest_reply_(settings.largest_reply) {
  versions_ = api_versions(*this);
  if (settings.sasl) log_in(*this, *settings.sasl);
  opening_ = false;
}

Connection::Connection(Connection&&) noexcept = default;
Connection& Connection::operator=(Connection&&) noexcept = default;
Connection::~Connection() = default;

const Address& Connection::address() const { return stream_->address(); }
std::string Connection::peer_certificate() const { return stream_->peer_certificate(); }

std::int16_t Connection::version_of(const Api& api) const {
  const auto theirs = versions_.calls.find(api.key);
  if (theirs == versions_.calls.end() || theirs->second.max < api.versions.min ||
      theirs->second.min > api.versions.max) {
    throw Failure(FailureKind::unsupported,
                  {to_string(address()),
                   fmt::format("this listener does not serve version {} of {}", api.versions.min, api.name)});
  }
  return std::min(theirs->second.max, api.versions.max);
}

// Memory grows with what has arrived, not with what was announced.
std::string Connection::receive(std::size_t size) {
  std::string bytes;
  for (std::size_t filled = 0; filled < size;) {
    if (filled == bytes.size()) bytes.resize(std::min(size, 2 * filled + (std::size_t{64} << 10)));
    filled += stream_->read_some(std::span(bytes).subspan(filled));
  }
  return bytes;
}

std::int32_t Connection::send(const Api& api, std::int16_t version, std::string_view body) {
  if (!opening_) stream_->set_deadline(Clock::now() + timeout_);
  const std::int32_t id = correlation_id_;
  correlation_id_ = id % INT32_MAX + 1;
  Writer request(false);
  request.int16(api.key).int16(version).int32(id).string("herald");
  if (api.flexible) request.varint(0);
  stream_->write(Writer(false).bytes(request.raw(body).written()).written());
  return id;
}

std::string Connection::reply_to(const Api& api, std::int32_t id) {
  const std::string start = receive(4);
  const auto size = static_cast<std::uint32_t>(Reader(start, false).int32());
  if (size > largest_reply_) throw stranger(address(), start, largest_reply_);
  std::string reply = receive(size);
  try {
    // This one header is never flexible, so that any client can read it.
    Reader header(reply, api.flexible && api.key != api_versions_key);
    if (header.int32() != id) throw Malformed("it answers another request");
    header.skip_tags();
    reply.erase(0, reply.size() - header.rest().size());
    return reply;
  } catch (const Malformed& cause) {
    throw_malformed(*this, api, cause);
  }
}

ApiVersions api_versions(Connection& connection) {
  const Api& api = api_versions_api;
  const std::string request = Writer().string("herald").string("1").end().take();
  for (std::int16_t version = api.versions.max;; --version) {
    const std::string bytes = connection.reply_to(api, connection.send(api, version, request));
    try {
      Reader reply(bytes, true);
      const ErrorCode error = reply.error();
      if (error == ErrorCode::unsupported_version && version > api.versions.min) continue;
      require({error}, connection, api);
      return read_api_versions(reply);
    } catch (const Malformed& cause) {
      throw_malformed(connection, api, cause);
    }
  }
}

}  // namespace herald::kafka

#include "tools/forward/conversation.h"

#include <fmt/core.h>

#include <utility>

#include "kafka/wire.h"

namespace herald::forward {
namespace {

constexpr std::size_t size_field = 4;
constexpr std::int16_t produce_key = 0;
constexpr std::int16_t sasl_handshake_key = 17;
constexpr std::size_t most_pending = 1'000'000;

// `request` stands after the client id of a Produce.
bool wants_acknowledgement(const kafka::Reader& request, int version) {
  kafka::Reader body(request.rest(), version >= 9);
  body.skip_tags();
  if (version >= 3) body.nullable_string();  // transactional id
  return body.int16() != 0;
}

// After version 0 of the handshake, SASL's messages travel with no header.
int bare_tokens_of(const std::string& mechanism) {
  if (mechanism == "PLAIN" || mechanism == "OAUTHBEARER") return 1;
  if (mechanism.starts_with("SCRAM-")) return 2;
  throw Error(
      {.cause = "the client starts " + kafka::printable(mechanism) + " with version 0 of SaslHandshake",
       .remedy = "have it use version 1"});
}

}  // namespace

std::size_t Conversation::Frame::size() const {
  return static_cast<std::uint32_t>(kafka::Reader(start, false).int32());
}

bool Conversation::Frame::gather(std::string_view& bytes, std::size_t wanted) {
  const auto fill = [&](std::size_t length) {
    const std::string_view taken = bytes.substr(0, length - std::min(length, start.size()));
    start += taken;
    bytes.remove_prefix(taken.size());
    return start.size() >= length;
  };
  return fill(size_field) && fill(size_field + std::min(wanted, size()));
}

std::string_view Conversation::Frame::take_rest(std::string_view& bytes) {
  const std::string_view taken = bytes.substr(0, left);
  bytes.remove_prefix(taken.size());
  left -= taken.size();
  return taken;
}

void Conversation::note_request(std::string_view start) {
  if (pending_.size() >= most_pending)
    throw Error({.cause = "the client has over a million requests unanswered"});
  if (bare_tokens_ > 0) {
    --bare_tokens_;
    pending_.push_back({std::nullopt, {.key = -1}});
    return;
  }
  kafka::Reader request(start, false);
  const Call call{request.int16(), request.int16()};
  const std::int32_t correlation_id = request.int32();
  if (!is_understood(call)) {
    throw Error({.cause = fmt::format("the client sent version {} of API {}, above what it was offered",
                                      call.version, call.key),
                 .remedy = "have it negotiate versions, or set it to an older Kafka version"});
  }
  if (call.key == produce_key || call.key == sasl_handshake_key) request.nullable_string();  // client id
  if (call.key == sasl_handshake_key && call.version == 0) bare_tokens_ = bare_tokens_of(request.string());
  if (call.key != produce_key || wants_acknowledgement(request, call.version))
    pending_.push_back({correlation_id, call});
}

void Conversation::from_client(std::string_view bytes) {
  // Room for the longest client id and transactional id, which stand before a Produce's `acks`.
  constexpr std::size_t longest_start = 66'000;
  while (request_.take_rest(bytes), !bytes.empty()) {
    const bool gathered = request_.gather(bytes, longest_start);
    if (request_.start.starts_with("\x16\x03")) {
      throw Error({.cause = "the client speaks TLS, but the local side is plaintext",
                   .remedy = "give it the security.protocol that was printed"});
    }
    if (!gathered) return;
    try {
      note_request(std::string_view(request_.start).substr(size_field));
    } catch (const kafka::Malformed& cause) {
      throw Error({.cause = fmt::format("the client's request is malformed: {}", cause.what())});
    }
    request_.left = size_field + request_.size() - request_.start.size();
    request_.start.clear();
  }
}

Call Conversation::call_answered_by(std::string_view start) {
  if (pending_.empty()) throw kafka::Malformed("it answers no request");
  const Pending oldest = pending_.front();
  pending_.pop_front();
  if (oldest.correlation_id &&
      kafka::Reader(start.substr(size_field), false).int32() != oldest.correlation_id) {
    throw kafka::Malformed("it answers another request, or is not Kafka's");
  }
  return oldest.call;
}

std::string_view Conversation::from_broker(std::string_view bytes) try {
  // Most bytes are the middle of a Fetch.
  if (reply_.left >= bytes.size()) return reply_.take_rest(bytes);
  // Clearing would keep the memory of the largest reply for as long as the connection lasts.
  std::string().swap(output_);
  while (output_ += reply_.take_rest(bytes), !bytes.empty()) {
    if (!rewriting_) {
      if (!reply_.gather(bytes, sizeof(std::int32_t))) break;
      const Call call = call_answered_by(reply_.start);
      if (!needs_rewriting(call)) {
        reply_.left = size_field + reply_.size() - reply_.start.size();
        output_ += std::exchange(reply_.start, {});
        continue;
      }
      if (reply_.size() > largest_rewritten_reply) {
        throw Error(
            {.cause = fmt::format("a reply to API {} has {} bytes, over the 64 MiB that can be rewritten",
                                  call.key, reply_.size()),
             .remedy = "ask for fewer topics, or lower a share consumer's fetch.max.bytes"});
      }
      rewriting_ = call;
    }
    if (!reply_.gather(bytes, largest_rewritten_reply)) break;
    const std::string rewritten =
        rewrite_reply(*std::exchange(rewriting_, {}),
                      std::string_view(std::exchange(reply_.start, {})).substr(size_field), relocate_);
    output_ += kafka::Writer(false).count(rewritten.size()).written();
    output_ += rewritten;
  }
  return output_;
} catch (const kafka::Malformed& cause) {
  throw Error({.cause = fmt::format("the broker's reply is malformed: {}", cause.what())});
}

}  // namespace herald::forward

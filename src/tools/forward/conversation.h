#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "tools/forward/rewrite.h"

namespace herald::forward {

// Follows one client's connection to one broker, in pieces of any size, and rewrites the replies that carry
// addresses. Everything else is streamed. No I/O. Throws Error when the connection cannot go on.
class Conversation {
 public:
  static constexpr std::size_t largest_rewritten_reply = std::size_t{64} << 20;

  explicit Conversation(Relocate relocate) : relocate_(std::move(relocate)) {}

  // Requests pass unchanged.
  void from_client(std::string_view bytes);
  // Returns what to give the client, which stays valid until the next call.
  std::string_view from_broker(std::string_view bytes);

  bool in_mid_reply() const { return !reply_.start.empty() || reply_.left > 0; }

 private:
  // A size and that many bytes.
  struct Frame {
    // Takes bytes until `start` holds the size and `wanted` more, or the whole frame. True once it does.
    bool gather(std::string_view& bytes, std::size_t wanted);
    std::string_view take_rest(std::string_view& bytes);
    std::size_t size() const;

    std::string start;
    std::size_t left = 0;  // once `start` has been dealt with
  };

  struct Pending {
    std::optional<std::int32_t> correlation_id;  // none for a bare SASL token
    Call call;
  };

  void note_request(std::string_view start);
  Call call_answered_by(std::string_view start);

  Relocate relocate_;
  Frame request_;
  Frame reply_;
  std::deque<Pending> pending_;
  int bare_tokens_ = 0;            // that the client has yet to send
  std::optional<Call> rewriting_;  // while a reply is being gathered whole
  std::string output_;
};

}  // namespace herald::forward

#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "kafka/connection.h"
#include "kafka/stream.h"
#include "kafka/wire.h"

namespace herald::kafka {

// A peer that misbehaves in ways that Kafka cannot be made to. After its script it hangs up.
class ScriptedStream final : public Stream {
 public:
  // Gives the bytes to send back for a request with this correlation id.
  using Script = std::function<std::string(std::string_view correlation_id)>;

  // The script starts once a well-behaved ApiVersions has offered every call.
  static Connection connect(Script script, const Settings& settings = {}) {
    return {std::make_unique<ScriptedStream>(std::move(script)), settings};
  }

  static std::string frame(std::string_view correlation_id, std::string_view rest) {
    return Writer(false).bytes(std::string(correlation_id).append(rest)).take();
  }

  explicit ScriptedStream(Script script) : script_(std::move(script)) {}

  const Address& address() const override { return address_; }
  std::string peer_certificate() const override { return {}; }
  void set_deadline(Clock::time_point) override {}

  void write(std::string_view request) override {
    const std::string_view id = request.substr(8, 4);
    unread_ += std::exchange(greeted_, true) ? script_(id) : frame(id, greeting());
  }

  std::size_t read_some(std::span<char> buffer) override {
    if (unread_.empty()) throw Failure(FailureKind::closed, {.cause = "the script has ended"});
    const std::size_t size = unread_.copy(buffer.data(), buffer.size());
    unread_.erase(0, size);
    return size;
  }

 private:
  static std::string greeting() {
    Writer reply;
    const std::initializer_list<int> keys{3,  17, 29, 30, 31, 32, 36, 43, 44,
                                          45, 46, 51, 55, 57, 60, 64, 80, 81};
    return reply.int16(0)
        .each(keys, [&](int key) { reply.int16(key).int16(0).int16(20); })
        .int32(0)
        .end()
        .take();
  }

  Script script_;
  Address address_{"peer", 9092};
  bool greeted_ = false;
  std::string unread_;
};

}  // namespace herald::kafka

#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "kafka/settings.h"

namespace herald::kafka {

using Clock = std::chrono::steady_clock;

// The bytes under a connection. Reading and writing throw Failure, also at the end of the stream.
class Stream {
 public:
  virtual ~Stream() = default;
  virtual const Address& address() const = 0;
  virtual std::string peer_certificate() const = 0;
  // For everything that follows, together.
  virtual void set_deadline(Clock::time_point deadline) = 0;
  virtual void write(std::string_view bytes) = 0;
  virtual std::size_t read_some(std::span<char> buffer) = 0;
};

}  // namespace herald::kafka

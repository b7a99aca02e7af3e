#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// As much of SPDY/3.1 as one forwarded connection needs. Kubernetes uses none of its flow control.
namespace herald::kube::spdy {

inline constexpr std::uint32_t error_stream = 1;
inline constexpr std::uint32_t data_stream = 3;
inline constexpr std::size_t header_size = 8;

// Opens both streams. Data may follow at once, as the far end takes each stream's frames in order.
std::string opening(int port);
std::string data_frame(std::string_view bytes, bool last = false);

struct Header {
  std::uint32_t stream = 0;  // 0 for a control frame
  bool last = false;
  std::size_t size = 0;  // of what follows
};
Header read_header(std::string_view bytes);

}  // namespace herald::kube::spdy

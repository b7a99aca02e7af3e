#include "kafka/failure.h"

#include <fmt/core.h>

namespace herald::kafka {

std::string describe(const Outcome& outcome) {
  return error_name(outcome.code) + (outcome.message.empty() ? "" : ": " + printable(outcome.message));
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 400;
  std::string shown;
  for (const char c : text.substr(0, longest)) {
    if (c >= ' ' && c <= '~') {
      shown += c;
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  return text.size() > longest ? shown + "..." : shown;
}

}  // namespace herald::kafka

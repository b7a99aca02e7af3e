#pragma once

#include <string_view>

namespace herald {

// Sends spdlog's default logger to stderr, one line per message.
// `format` is text or json; `level` is debug, info, warn or error. Throws Error on any other.
void set_up_logging(std::string_view format, std::string_view level);

}  // namespace herald

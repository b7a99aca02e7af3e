#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "kafka/settings.h"

// Replacing the broker addresses in replies. No I/O.
namespace herald::forward {

// Gives the local address that stands for a broker's own.
using Relocate = std::function<kafka::Address(int id, const kafka::Address& advertised)>;

struct Call {
  std::int16_t key = 0;
  std::int16_t version = 0;
};

// False for a version whose reply may hold addresses in places that we do not know.
bool is_understood(Call call);
bool needs_rewriting(Call call);

// From the correlation id to the end of the reply. Throws kafka::Malformed.
std::string rewrite_reply(Call call, std::string_view reply, const Relocate& relocate);

}  // namespace herald::forward

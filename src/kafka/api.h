#pragma once

#include <cstdint>
#include <string_view>

#include "kafka/connection.h"
#include "kafka/wire.h"

// What the implementations of the calls share.
namespace herald::kafka {

struct Api {
  const char* name;
  std::int16_t key;
  VersionRange versions;  // those that we speak
  bool flexible = true;
};

inline constexpr std::int16_t api_versions_key = 18;

[[noreturn]] void throw_malformed(const Connection& connection, const Api& api, const Malformed& cause);

// Throws unless Kafka said yes. `item` names the part of the request that it is about, if any.
void require(const Outcome& outcome, const Connection& connection, const Api& api,
             std::string_view item = {});

// How long Kafka may work on a request, so that its own time-out arrives before ours.
int work_time_ms(const Connection& connection);

// Returns read(Reader& reply) for the request with this id.
template <typename Read>
auto read_reply(Connection& connection, const Api& api, std::int32_t id, Read read) {
  const std::string reply = connection.reply_to(api, id);
  try {
    Reader reader(reply, api.flexible);
    return read(reader);
  } catch (const Malformed& cause) {
    throw_malformed(connection, api, cause);
  }
}

// Ends and sends the request, then returns read(Reader& reply).
template <typename Read>
auto ask(Connection& connection, const Api& api, Writer& request, Read read) {
  return read_reply(connection, api,
                    connection.send(api, connection.version_of(api), request.end().written()), read);
}

inline constexpr std::size_t throttle_time_size = 4;

}  // namespace herald::kafka

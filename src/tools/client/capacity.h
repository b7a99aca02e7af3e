#pragma once

#include <sys/resource.h>

#include <cstddef>

namespace herald::client {

// Each costs a thread and a socket.
inline constexpr std::size_t most_brokers = 1000;

// The usual soft limit of 1024 is there only for programs that call select().
inline void allow_many_sockets() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace herald::client

#pragma once

#include <sys/types.h>

#include <filesystem>
#include <mutex>

#include "tools/forward/route.h"

namespace herald::forward {

// One run of the user's ssh, as a SOCKS proxy on a socket that only this user can open. Brokers' addresses
// travel inside SOCKS, so they never reach a command line.
class SshRoute final : public Route {
 public:
  SshRoute(std::string destination, std::vector<kafka::Address> bootstrap);

  std::vector<Target> entrances() override;
  void open(const Target& target, kafka::Socket& socket) override;
  // Starts ssh unless it runs, and waits until it has logged in, for as long as the user takes to answer it.
  void maintain() override;
  void close() override;

 private:
  bool is_running();
  void start();
  int dial() const;

  const std::string destination_;
  const std::vector<kafka::Address> bootstrap_;
  std::filesystem::path socket_path_;

  std::mutex mutex_;
  pid_t process_ = 0;
  bool closed_ = false;
};

}  // namespace herald::forward

#include "tools/forward/ssh_route.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "kafka/wire.h"

namespace herald::forward {
namespace {

void discard(kafka::Socket& socket, std::size_t size) {
  std::string bytes(size, '\0');
  while (size > 0) size -= socket.read_some({bytes.data(), size});
}

}  // namespace

SshRoute::SshRoute(std::string destination, std::vector<kafka::Address> bootstrap)
    : destination_(std::move(destination)), bootstrap_(std::move(bootstrap)) {
  if (destination_.starts_with('-'))
    throw Error({"--ssh", "it takes a host, not options", "put those in ~/.ssh/config"});
  // Not $TMPDIR, which may be too long for a socket or hold characters that ssh gives a meaning to.
  std::string directory = "/tmp/herald-ssh-XXXXXX";
  if (!mkdtemp(directory.data()))
    throw Error({"/tmp", fmt::format("cannot make a directory ({})", std::strerror(errno))});
  socket_path_ = directory + "/socks";
}

std::vector<Target> SshRoute::entrances() {
  std::vector<Target> targets;
  targets.reserve(bootstrap_.size());
  for (const kafka::Address& address : bootstrap_) targets.push_back({.address = address});
  return targets;
}

bool SshRoute::is_running() {
  const std::lock_guard lock(mutex_);
  if (process_ != 0 && waitpid(process_, nullptr, WNOHANG) != 0) process_ = 0;
  return process_ != 0;
}

void SshRoute::start() {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  std::filesystem::remove(socket_path_);
  // Through a shared master connection the proxy would outlive us.
  const char* command[] = {"ssh",  "-N",
                           "-D",   socket_path_.c_str(),
                           "-o",   "ControlPath=none",
                           "-o",   "ServerAliveInterval=15",
                           "--",   destination_.c_str(),
                           nullptr};
  const pid_t child = fork();
  if (child < 0) throw Error({"ssh", fmt::format("cannot start it ({})", std::strerror(errno))});
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(command[0], const_cast<char**>(command));
    std::perror("ssh");
    _exit(127);
  }
  process_ = child;
}

void SshRoute::maintain() {
  if (is_running()) return;
  start();
  int probe = -1;
  while ((probe = dial()) < 0) {
    if (!is_running()) {
      throw Error({"ssh " + destination_, "it ended without connecting",
                   "see its message above, and try ssh on its own"});
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  ::close(probe);
}

void SshRoute::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  if (process_ != 0) {
    // Not SIGKILL: at a password prompt it must put the terminal back.
    kill(process_, SIGTERM);
    for (int waited = 0; waited < 200 && waitpid(process_, nullptr, WNOHANG) == 0; ++waited) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  std::error_code ignored;
  std::filesystem::remove_all(socket_path_.parent_path(), ignored);
}

int SshRoute::dial() const {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path_.native().copy(address.sun_path, sizeof address.sun_path - 1);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) return descriptor;
  ::close(descriptor);
  return -1;
}

void SshRoute::open(const Target& target, kafka::Socket& socket) {
  const std::string where = kafka::to_string(target.address);
  if (!kafka::is_host(target.address.host)) throw Error({where, "this is not a host name"});
  int descriptor = -1;
  // Some clients give up at the first hang-up, so keep them waiting while ssh reconnects.
  while ((descriptor = dial()) < 0) {
    if (kafka::Clock::now() > socket.deadline()) throw Error({"ssh " + destination_, "it is not connected"});
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  socket.adopt(descriptor);
  try {
    // RFC 1928: version 5 with no authentication, then "connect" to a name. OpenSSH's answers have fixed
    // sizes, and in place of a refusal it hangs up.
    socket.write({"\5\1\0", 3});
    discard(socket, 2);
    kafka::Writer request(false);
    request.raw({"\5\1\0\3", 4})
        .int8(target.address.host.size())
        .raw(target.address.host)
        .int16(target.address.port);
    socket.write(request.written());
    discard(socket, 10);
  } catch (const kafka::Failure&) {
    throw Error({where, "it cannot be reached from " + destination_,
                 "check the address from there, and that sshd allows TCP forwarding"});
  }
}

}  // namespace herald::forward

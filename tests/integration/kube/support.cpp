#include "support.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "pki/x509.h"

namespace herald::kube {

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 2min;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(5ms);
  }
  return true;
}

ApiError failure_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const ApiError& error) {
    return error;
  }
  return {-1, "", {.cause = "the call succeeded"}};
}

Json named(const std::string& namespace_name, const std::string& name, Json rest) {
  rest["metadata"]["namespace"] = namespace_name;
  rest["metadata"]["name"] = name;
  return rest;
}

RealServer& RealServer::instance() {
  static RealServer server;
  return server;
}

RealServer::RealServer() {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::string script = HERALD_SOURCE_DIR "/tests/integration/apiserver";
  char* arguments[] = {script.data(), nullptr};
  posix_spawn(&pid_, script.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  channel_ = ends[0];
  kubeconfig_ = read_line();
}

RealServer::~RealServer() {
  close(channel_);
  waitpid(pid_, nullptr, 0);
}

std::string RealServer::read_line() const {
  std::string line;
  for (char c = 0; ::read(channel_, &c, 1) == 1; line += c) {
    if (c == '\n') return line;
  }
  throw std::runtime_error("tests/integration/apiserver ended");
}

void RealServer::command(const std::string& line) {
  Peer{channel_}.write(line + "\n");
  read_line();
}

Config RealServer::config(const std::string& context) const {
  return load_config({.kubeconfig = kubeconfig_, .context = context});
}

OnRealServer::OnRealServer()
    : space([] {
        static int count = 0;
        return fmt::format("test-{}", ++count);
      }()) {
  client.create(resources::namespaces, named("", space));
}

Json OnRealServer::write_value(const std::string& name, const std::string& value,
                               const std::string& group) const {
  Json object =
      named(space, name, {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"data", {{"value", value}}}});
  object["metadata"]["labels"]["group"] = group;
  return client.apply(resources::config_maps, object);
}

Json OnRealServer::make_pod(const std::string& name, const std::string& node) const {
  Json pod = named(space, name, R"({"metadata": {"labels": {"app": "a"}},
                                    "spec": {"containers": [{"name": "main", "image": "none"}]}})"_json);
  pod["spec"]["nodeName"] = node;
  return client.create(resources::pods, pod);
}

std::string Peer::read(std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const auto count = tls ? SSL_read(tls, &bytes[filled], static_cast<int>(size - filled))
                           : recv(socket, &bytes[filled], size - filled, 0);
    if (count <= 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

std::string Peer::read_header() const {
  std::string header;
  while (!header.ends_with("\r\n\r\n")) {
    const std::string next = read(1);
    if (next.empty()) return {};
    header += next;
  }
  if (const auto length = header.find("Content-Length:"); length != std::string::npos) {
    read(std::stoul(header.substr(length + 15)));
  }
  return header;
}

bool Peer::write(std::string_view bytes) const {
  return (tls ? SSL_write(tls, bytes.data(), static_cast<int>(bytes.size()))
              : send(socket, bytes.data(), bytes.size(), 0)) > 0;
}

void Peer::reply(int status, const std::string& body, const std::string& headers) const {
  write(fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", status,
                    body.size(), headers, body));
}

bool Peer::chunk(std::string_view bytes) const {
  return write(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
}

void Peer::wait_for_hangup() const {
  while (!read(1).empty()) {
  }
}

void Peer::splice_to(int port) const {
  const Peer far{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  bool open = connect(far.socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  std::string block(16384, '\0');
  while (open) {
    pollfd ends[] = {{socket, POLLIN}, {far.socket, POLLIN}};
    poll(ends, 2, -1);
    const bool up = ends[0].revents != 0;
    const auto size =
        up && tls ? SSL_read(tls, block.data(), 16384) : recv(ends[up ? 0 : 1].fd, block.data(), 16384, 0);
    open = size > 0 && (up ? far : *this).write(std::string_view(block).substr(0, size));
  }
  close(far.socket);
}

FakeServer::FakeServer(const Options& options, std::function<void(const Peer&)> serve)
    : options_(options), listener_(socket(options.ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  std::signal(SIGPIPE, SIG_IGN);
  const auto pair =
      pki::Issuer(authority).issue({options.common_name}, options.names, 1h, pki::Time::clock::now());
  SSL_CTX_use_certificate(context_, pki::read_chain(pair.certificate).front().get());
  SSL_CTX_use_PrivateKey(context_, pki::read_key(pair.key).get());

  sockaddr_in four{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  sockaddr_in6 six{AF_INET6, 0, 0, in6addr_loopback};
  auto* address = options.ipv6 ? reinterpret_cast<sockaddr*>(&six) : reinterpret_cast<sockaddr*>(&four);
  socklen_t size = options.ipv6 ? sizeof six : sizeof four;
  if (bind(listener_, address, size) != 0 || listen(listener_, 512) != 0)
    throw std::runtime_error("cannot listen");
  getsockname(listener_, address, &size);
  port = ntohs(options.ipv6 ? six.sin6_port : four.sin_port);

  acceptor_ = std::thread([this, serve = std::move(serve)] {
    for (int accepted = 0; (accepted = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      ++connections;
      peers_.emplace_back(accepted, [this, serve, accepted] {
        const Peer peer{accepted, options_.tls ? SSL_new(context_) : nullptr};
        if (!peer.tls || (SSL_set_fd(peer.tls, accepted) == 1 && SSL_accept(peer.tls) == 1)) serve(peer);
        SSL_free(peer.tls);
        shutdown(accepted, SHUT_WR);
      });
    }
  });
}

FakeServer::~FakeServer() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  for (auto& [accepted, thread] : peers_) {
    shutdown(accepted, SHUT_RDWR);
    thread.join();
    close(accepted);
  }
  close(listener_);
  SSL_CTX_free(context_);
}

Config FakeServer::config() const {
  return {.server = fmt::format("{}://{}:{}", options_.tls ? "https" : "http",
                                options_.ipv6 ? "[::1]" : "127.0.0.1", port),
          .authorities = authority.certificate,
          .authorization = "Bearer secret"};
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = getenv(name)) before_ = before;
  setenv(name, value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

}  // namespace herald::kube

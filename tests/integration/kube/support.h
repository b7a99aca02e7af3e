#pragma once

#include <gmock/gmock.h>
#include <openssl/ssl.h>

#include <atomic>
#include <filesystem>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "kube/client.h"
#include "pki/authority.h"

namespace herald::kube {

using namespace std::chrono_literals;
using testing::HasSubstr;

// Waits up to two minutes.
bool eventually(const std::function<bool()>& condition);
// The ApiError that a call throws, or one with code -1.
ApiError failure_of(const std::function<void()>& call);
Json named(const std::string& namespace_name, const std::string& name, Json rest = Json::object());

// tests/integration/apiserver, started on first use and shared by all tests.
class RealServer {
 public:
  static RealServer& instance();
  ~RealServer();

  void command(const std::string& line);
  Config config(const std::string& context = "admin") const;
  std::filesystem::path folder() const { return kubeconfig_.parent_path(); }

 private:
  RealServer();
  std::string read_line() const;

  int pid_ = 0;
  int channel_ = -1;
  std::filesystem::path kubeconfig_;
};

// Gives each test a namespace of its own.
class OnRealServer : public testing::Test {
 protected:
  OnRealServer();
  Json write_value(const std::string& name, const std::string& value, const std::string& group = "a") const;
  Json make_pod(const std::string& name, const std::string& node = {}) const;

  RealServer& server = RealServer::instance();
  const Client client{server.config()};
  const std::string space;
};

// One end of a blocking connection.
struct Peer {
  // Fewer bytes only at the end.
  std::string read(std::size_t size) const;
  std::string read_header() const;
  bool write(std::string_view bytes) const;
  void reply(int status, const std::string& body, const std::string& headers = {}) const;
  void start_stream() const { write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"); }
  bool chunk(std::string_view bytes) const;
  void wait_for_hangup() const;
  // Copies both ways between this and a loopback port.
  void splice_to(int port) const;

  int socket = -1;
  SSL* tls = nullptr;
};

// A scripted server on loopback, for what a real one cannot be made to do. Each connection gets a thread.
class FakeServer {
 public:
  struct Options {
    bool tls = true;
    bool ipv6 = false;
    std::string common_name = "fake";
    std::vector<std::string> names = {"127.0.0.1", "::1"};
  };

  FakeServer(const Options& options, std::function<void(const Peer&)> serve);
  explicit FakeServer(std::function<void(const Peer&)> serve) : FakeServer(Options(), std::move(serve)) {}
  ~FakeServer();

  Config config() const;

  const pki::KeyPair authority = pki::make_authority({"fake authority"}, 1h, pki::Time::clock::now());
  int port = 0;
  std::atomic<int> connections = 0;

 private:
  const Options options_;
  SSL_CTX* context_ = SSL_CTX_new(TLS_server_method());
  int listener_;
  std::list<std::pair<int, std::thread>> peers_;
  std::thread acceptor_;
};

// Sets an environment variable for a while.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace herald::kube

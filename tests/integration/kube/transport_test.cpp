// What any HTTP library under the client has to get right.
#include <fmt/core.h>

#include <future>

#include "base/files.h"
#include "base/hash.h"
#include "kube/session.h"
#include "kube/url.h"
#include "support.h"

namespace herald::kube {
namespace {

// Answers with the request's header and the TLS server name.
void mirror(const Peer& peer) {
  const std::string header = peer.read_header();
  const char* name = peer.tls ? SSL_get_servername(peer.tls, TLSEXT_NAMETYPE_host_name) : nullptr;
  peer.reply(200, dump({{"header", header}, {"name", name ? name : ""}}));
}

Json fetch(const Config& config) { return Client(config).get(resources::nodes, "", "n").value(); }

std::string fetch_failure(const Config& config) {
  return failure_of([&] { fetch(config); }).message();
}

TEST(Transport, TrustsOnlyTheClustersAuthority) {
  const FakeServer server(mirror);
  const auto bundle = std::filesystem::path(testing::TempDir()) / fmt::format("herald-bundle-{}", getpid());
  write_file_atomically(bundle, server.authority.certificate);
  const ScopedVariable system_bundle("SSL_CERT_FILE", bundle);
  Config config = server.config();
  config.authorities = pki::make_authority({"another"}, 1h, pki::Time::clock::now()).certificate;
  EXPECT_THAT(fetch_failure(config), HasSubstr("not trusted"));
  config.authorities.clear();
  EXPECT_NO_THROW(fetch(config)) << "with none configured, the system's count";
  std::filesystem::remove(bundle);
  EXPECT_THAT(fetch_failure(config), HasSubstr("not trusted"));
  config.skip_verification = true;
  EXPECT_NO_THROW(fetch(config));
}

TEST(Transport, ChecksTheAlternativeNames) {
  const FakeServer server({.common_name = "localhost", .names = {"api.example"}}, mirror);
  Config config = server.config();
  EXPECT_THAT(fetch_failure(config), HasSubstr("not for 127.0.0.1"));
  config.server = fmt::format("https://localhost:{}", server.port);
  EXPECT_THAT(fetch_failure(config), HasSubstr("not for localhost"));
  config.tls_server_name = "api.example";
  EXPECT_EQ(fetch(config)["name"], "api.example");
}

TEST(Transport, ReachesAnIpv6AddressUnderAPathPrefix) {
  const FakeServer server({.ipv6 = true}, mirror);
  Config config = server.config();
  config.server += "/k8s/clusters/c1/";
  const Json seen = fetch(config);
  EXPECT_THAT(text_at(seen, "header"),
              testing::StartsWith("GET /k8s/clusters/c1/api/v1/nodes/n HTTP/1.1\r\n"));
  EXPECT_THAT(text_at(seen, "header"), HasSubstr(fmt::format("Host:[::1]:{}\r\n", server.port)));
  EXPECT_EQ(seen["name"], "");
}

TEST(Transport, KeepsTheTokenToItself) {
  const FakeServer other(mirror);
  const FakeServer server([&](const Peer& peer) {
    peer.read_header();
    peer.reply(302, "", "Location: " + other.config().server + "/\r\n");
  });
  EXPECT_THAT(fetch_failure(server.config()), HasSubstr("status 302"));
  EXPECT_EQ(other.connections, 0);

  const FakeServer plain({.tls = false}, mirror);
  EXPECT_THAT(text_at(fetch(plain.config()), "header"), testing::Not(HasSubstr("secret")));
  Config config = other.config();
  config.authorization = "Bearer a\r\nImpersonate-User: b";
  EXPECT_THAT(fetch_failure(config), HasSubstr("control character"));
}

TEST(Transport, NamesWhatWentWrong) {
  const struct {
    std::string reply;
    std::string message;
  } cases[] = {
      {"", "the connection broke"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}", "the connection broke"},
      {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n", "the connection broke"},
      {"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>", "other than a JSON object"},
      {"HTTP/1.1 502 Bad\r\nContent-Length: 6\r\n\r\n<html>", "status 502 \"<html>\""},
  };
  for (const auto& row : cases) {
    const FakeServer server([&](const Peer& peer) {
      peer.read_header();
      peer.write(row.reply);
    });
    EXPECT_THAT(fetch_failure(server.config()), HasSubstr(row.message)) << row.reply;
  }
  const Config closed = FakeServer(mirror).config();
  EXPECT_THAT(fetch_failure(closed), HasSubstr("cannot connect"));
}

TEST(Transport, EndsATricklingReplyAtTheDeadline) {
  const FakeServer server([](const Peer& peer) {
    peer.read_header();
    peer.start_stream();
    while (peer.chunk(" ")) std::this_thread::sleep_for(20ms);
  });
  const ApiError error =
      failure_of([&] { Client(server.config()).with_timeout(300ms).get(resources::nodes, "", "n"); });
  EXPECT_EQ(error.code(), 0);
  EXPECT_THAT(error.message(), HasSubstr("timed out"));
}

TEST(Transport, ReusesConnections) {
  const FakeServer server([](const Peer& peer) {
    while (!peer.read_header().empty()) peer.write("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}");
  });
  const Client client(server.config());
  for (int i = 0; i < 30; ++i) client.get(resources::nodes, "", "n");
  EXPECT_LE(server.connections, 3);
}

// The price is that a write can arrive twice, which is why everything that we create has a fixed name.
TEST(Transport, SendsAgainWhenAReusedConnectionDies) {
  const FakeServer server([](const Peer& peer) {
    peer.read_header();
    peer.write("HTTP/1.1 201 Created\r\nContent-Length: 2\r\n\r\n{}");
    peer.read_header();
  });
  const Client client(server.config());
  for (int i = 0; i < 5; ++i) client.create(resources::nodes, named("", "n"));
  EXPECT_EQ(server.connections, 5);
}

TEST(Transport, StopsReadingWhileTheConsumerIsBusy) {
  constexpr int megabytes = 80;
  std::atomic<int> written = 0;
  const FakeServer server([&](const Peer& peer) {
    peer.read_header();
    peer.start_stream();
    while (written < megabytes && peer.chunk(std::string(1 << 20, 'x'))) ++written;
    peer.chunk("");
  });
  std::size_t received = 0;
  int written_meanwhile = 0;
  std::promise<int> status;
  Client(server.config())
      .session()
      ->stream(
          {.target = "/", .timeout = 2min},
          [&](std::string_view bytes) {
            if (received == 0 && !bytes.empty()) {
              std::this_thread::sleep_for(500ms);
              written_meanwhile = written;
            }
            received += bytes.size();
          },
          [&](const Response& response) { status.set_value(response.status); });
  EXPECT_EQ(status.get_future().get(), 200);
  EXPECT_EQ(received, megabytes << 20);
  EXPECT_LT(written_meanwhile, megabytes / 2);
}

TEST(Session, RetriesOnlyWhatIsSafe) {
  const struct {
    const char* method;
    int first_status;  // 0 hangs up
    const char* headers;
    int status;
  } cases[] = {{"POST", 429, "Retry-After: 1\r\n", 200},
               {"POST", 429, "Retry-After: 9999\r\n", 429},
               {"GET", 500, "", 500},
               {"GET", 0, "", 200},
               {"POST", 0, "", 0}};
  for (const auto& row : cases) {
    std::atomic<int> requests = 0;
    const FakeServer server([&](const Peer& peer) {
      peer.read_header();
      const int status = ++requests == 1 ? row.first_status : 200;
      if (status != 0) peer.reply(status, "{}", row.headers);
    });
    EXPECT_EQ(Client(server.config()).session()->call({.method = row.method, .target = "/"}).status,
              row.status)
        << row.method << " " << row.first_status;
  }
}

TEST(Session, StartsAnExpiredListOverWithoutRepeats) {
  std::atomic<int> requests = 0;
  const FakeServer server([&](const Peer& peer) {
    peer.read_header();
    const int number = ++requests;
    if (number == 2) return peer.reply(410, "{}");
    Json page = {{"items", {named("", "a"), named("", number == 1 ? "b" : "c")}}};
    if (number == 1) page["metadata"]["continue"] = "next";
    peer.reply(200, dump(page));
  });
  std::string names;
  Client(server.config()).list(resources::nodes, {}, [&](const Json& item) {
    names += text_at(item, "metadata", "name");
  });
  EXPECT_EQ(names, "abc");
}

using Proxy = OnRealServer;

// The client is given a name that only the proxy can resolve.
TEST_F(Proxy, CarriesRequestsByHttpHttpsAndSocks) {
  const int port = parse_url(server.config().server, "", "").port;
  const auto by_http = [&](const Peer& peer) {
    const std::string header = peer.read_header();
    if (header.find("Basic " + base64_encode("ann:p@ss")) == std::string::npos) return peer.reply(407, "");
    EXPECT_THAT(header, testing::StartsWith("CONNECT kubernetes.default.svc:443 HTTP/1.1\r\n"));
    peer.write("HTTP/1.1 200 Connection established\r\n\r\n");
    peer.splice_to(port);
  };
  const auto by_socks = [&](const Peer& peer) {
    EXPECT_EQ(peer.read(4), std::string("\5\2\0\2", 4));
    peer.write("\5\2");
    const bool known = peer.read(10) == "\1\3ann\4p@ss";
    peer.write(std::string{1, known ? '\0' : '\1'});
    if (!known) return;
    EXPECT_EQ(peer.read(29), std::string("\5\1\0\3\26kubernetes.default.svc\1\273", 29));
    peer.write(std::string("\5\0\0\1\0\0\0\0\0\0", 10));
    peer.splice_to(port);
  };
  for (const std::string scheme : {"http", "https", "socks5"}) {
    SCOPED_TRACE(scheme);
    const FakeServer proxy({.tls = scheme == "https"},
                           [&](const Peer& peer) { scheme == "socks5" ? by_socks(peer) : by_http(peer); });
    write_file_atomically(server.folder() / "proxy.crt", proxy.authority.certificate);
    Config config = server.config();
    config.server = "https://kubernetes.default.svc";
    config.proxy = fmt::format("{}://ann:p%40ss@127.0.0.1:{}", scheme, proxy.port);
    if (scheme == "https") EXPECT_THAT(fetch_failure(config), HasSubstr("TLS: unable to get local issuer"));
    const ScopedVariable system_bundle("SSL_CERT_FILE", server.folder() / "proxy.crt");
    EXPECT_TRUE(Client(config).get(resources::namespaces, "", space));
    config.proxy = fmt::format("{}://ann:nope@127.0.0.1:{}", scheme, proxy.port);
    EXPECT_THAT(fetch_failure(config), HasSubstr(scheme == "socks5" ? "refused the password" : "status 407"));
  }
}

}  // namespace
}  // namespace herald::kube

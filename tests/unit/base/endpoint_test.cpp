#include "base/endpoint.h"

#include <gmock/gmock.h>
#include <netdb.h>
#include <sys/socket.h>

#include <deque>

#include "base/error.h"

namespace herald {
namespace {

class EndpointClient {
 public:
  explicit EndpointClient(const HttpEndpoint& endpoint, const char* host = "127.0.0.1") {
    addrinfo* address = nullptr;
    EXPECT_EQ(getaddrinfo(host, std::to_string(endpoint.port()).c_str(), nullptr, &address), 0);
    socket_ = socket(address->ai_family, SOCK_STREAM, 0);
    EXPECT_EQ(connect(socket_, address->ai_addr, address->ai_addrlen), 0);
    freeaddrinfo(address);
  }
  ~EndpointClient() { close(socket_); }

  // All that comes back until the server hangs up.
  std::string ask(const std::string& request) const {
    send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
    std::string reply;
    for (char c = 0; recv(socket_, &c, 1, 0) == 1;) reply += c;
    return reply;
  }

 private:
  int socket_;
};

HttpEndpoint::Handlers endpoint_handlers() {
  return {{"/ok", [] { return HttpReply{.content_type = "text/x", .body = "fine"}; }},
          {"/busy", [] { return HttpReply{.status = 503}; }},
          {"/broken", []() -> HttpReply { throw std::runtime_error("broken"); }}};
}

TEST(HttpEndpoint, AnswersGetAndRefusesTheRest) {
  const HttpEndpoint endpoint({.address = "127.0.0.1"}, endpoint_handlers());
  const std::pair<std::string, std::string> cases[] = {
      {"GET /ok?verbose HTTP/1.1\r\n\r\n", "200.*Content-Type: text/x\r\n.*\r\n\r\nfine$"},
      {"GET /busy HTTP/1.0\r\n\r\n", "503"},
      {"GET /broken HTTP/1.1\r\n\r\n", "500"},
      {"GET /other HTTP/1.1\r\n\r\n", "404"},
      {"DELETE /ok HTTP/1.1\r\n\r\n", "405"},
      {"POST /ok HTTP/1.1\r\nContent-Length: 100000000\r\n\r\n", "(405|413)"},
      {"GET /ok HTTP/1.1\r\nA: " + std::string(9000, 'a') + "\r\n\r\n", "431"},
      {"\x16\x03\x01 hello\r\n\r\n", "400"}};
  for (const auto& [request, reply] : cases) {
    EXPECT_THAT(EndpointClient(endpoint).ask(request), testing::ContainsRegex("^HTTP/1.1 " + reply));
  }
  EXPECT_THROW(HttpEndpoint({.port = endpoint.port(), .address = "127.0.0.1"}, {}), Error);
}

TEST(HttpEndpoint, ServesBothFamiliesByDefault) {
  const HttpEndpoint endpoint({}, endpoint_handlers());
  for (const char* host : {"127.0.0.1", "::1"}) {
    EXPECT_THAT(EndpointClient(endpoint, host).ask("GET /ok HTTP/1.1\r\n\r\n"), testing::EndsWith("fine"));
  }
}

TEST(HttpEndpoint, DropsSilentClients) {
  const HttpEndpoint hasty({.address = "127.0.0.1", .patience = std::chrono::milliseconds(20)}, {});
  EXPECT_EQ(EndpointClient(hasty).ask("GET /ok"), "");

  const HttpEndpoint patient({.address = "127.0.0.1", .patience = std::chrono::hours(1)},
                             endpoint_handlers());
  std::deque<EndpointClient> silent;
  while (silent.size() < 70) silent.emplace_back(patient);
  EXPECT_THAT(EndpointClient(patient).ask("GET /ok HTTP/1.1\r\n\r\n"), testing::EndsWith("fine"));
  EXPECT_EQ(silent.front().ask(""), "");
}

}  // namespace
}  // namespace herald

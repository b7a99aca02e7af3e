// The API server is real. The kubelet behind it is scripted, so that it can stall and fail.
#include <fmt/core.h>
#include <openssl/sha.h>

#include "base/hash.h"
#include "kube/port_forward.h"
#include "support.h"

namespace herald::kube {
namespace {

// SPDY/3.1, written apart from the client's. The API server takes it out of the WebSocket.
constexpr char errors = 1, data = 3, fin = 1;

bool send_frame(const Peer& peer, char stream, const std::string& bytes, char flags = 0) {
  const std::size_t size = bytes.size();
  const std::string length{static_cast<char>(size >> 16), static_cast<char>(size >> 8),
                           static_cast<char>(size)};
  return peer.write(std::string{0, 0, 0, stream, flags} + length + bytes);
}

// Empty at the end.
std::string receive_frame(const Peer& peer) {
  std::size_t size = 0;
  const std::string head = peer.read(8);
  if (head.size() < 8) return {};
  for (const unsigned char byte : head.substr(5)) size = size << 8 | byte;
  return peer.read(size);
}

void accept_forward(const Peer& peer) {
  EXPECT_THAT(peer.read_header(), HasSubstr("Upgrade: SPDY/3.1"));
  peer.write(
      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: SPDY/3.1\r\nConnection: Upgrade\r\n"
      "X-Stream-Protocol-Version: portforward.k8s.io\r\n\r\n");
  for (const char stream : {errors, data}) {
    EXPECT_THAT(receive_frame(peer),
                testing::AllOf(HasSubstr(stream == data ? "data" : "error"), HasSubstr("9092")));
    peer.write(std::string{'\x80', 3, 0, 2, 0, 0, 0, 4, 0, 0, 0, stream});
  }
}

void echo_forward(const Peer& peer) {
  accept_forward(peer);
  for (std::string bytes; !(bytes = receive_frame(peer)).empty() && send_frame(peer, data, bytes);) {
  }
}

std::string read_up_to(PortForward& forward, std::size_t size) {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const std::size_t count = forward.read(std::span(bytes).subspan(filled));
    if (count == 0) break;
    filled += count;
  }
  return bytes.substr(0, filled);
}

class RealPod : public OnRealServer {
 protected:
  void run_on(const FakeServer& kubelet) const {
    Json node = named("", space,
                      R"({"status": {"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}]}})"_json);
    node["status"]["daemonEndpoints"]["kubeletEndpoint"]["Port"] = kubelet.port;
    client.create(resources::nodes, node);
    make_pod("p", space);
  }
};

TEST_F(RealPod, GivesTheTailOfItsLog) {
  const FakeServer kubelet([](const Peer& peer) { peer.reply(200, peer.read_header()); });
  run_on(kubelet);
  EXPECT_THAT(client.log_tail(space, "p", {"main", 7, true}),
              testing::AllOf(HasSubstr("/p/main?"), HasSubstr("tailLines=7"), HasSubstr("previous=true")));
}

TEST_F(RealPod, ForwardsBothWaysAndHoldsTheWriterBackForASlowReader) {
  const FakeServer kubelet(echo_forward);
  run_on(kubelet);
  PortForward forward(client, space, "p", 9092);
  constexpr int blocks = 128;
  const std::string block = random_bytes(1 << 20);
  std::atomic<int> written = 0;
  const std::jthread writer([&] {
    for (; written < blocks; ++written) forward.write(block);
  });
  for (int before = -1; std::exchange(before, written.load()) != written;) std::this_thread::sleep_for(500ms);
  EXPECT_LT(written, blocks);
  int intact = 0;
  for (int i = 0; i < blocks; ++i) intact += read_up_to(forward, block.size()) == block ? 1 : 0;
  EXPECT_EQ(intact, blocks);
}

TEST_F(RealPod, StaysConnectedUntilTheNodeHasTakenTheLastBytes) {
  const FakeServer kubelet([](const Peer& peer) {
    accept_forward(peer);
    std::size_t received = 0;
    for (std::string bytes; !(bytes = receive_frame(peer)).empty();) received += bytes.size();
    send_frame(peer, data, std::to_string(received), fin);
    send_frame(peer, errors, "", fin);
    peer.wait_for_hangup();
  });
  run_on(kubelet);
  PortForward forward(client, space, "p", 9092);
  const std::jthread reader([&] { EXPECT_EQ(read_up_to(forward, 100), "200000"); });
  forward.write(std::string(200'000, 'x'));
  forward.finish();
  EXPECT_THROW(forward.write("late"), Error);
}

TEST_F(RealPod, GivesUpOnANodeThatNeverEnds) {
  const FakeServer kubelet([](const Peer& peer) {
    accept_forward(peer);
    peer.wait_for_hangup();
  });
  run_on(kubelet);
  PortForward forward(client, space, "p", 9092);
  const std::jthread writer([&] { forward.finish(); });
  EXPECT_EQ(read_up_to(forward, 1), "");
}

TEST_F(RealPod, ReportsWhyAForwardFails) {
  const FakeServer kubelet([](const Peer& peer) {
    accept_forward(peer);
    send_frame(peer, data, "last", fin);
    send_frame(peer, errors, "connection refused");
    peer.wait_for_hangup();
  });
  run_on(kubelet);
  PortForward forward(client, space, "p", 9092);
  EXPECT_EQ(read_up_to(forward, 4), "last");
  EXPECT_THAT([&] { read_up_to(forward, 1); },
              testing::ThrowsMessage<Error>(HasSubstr("port 9092: connection refused")));
  EXPECT_EQ(read_up_to(forward, 1), "");
  EXPECT_THAT(failure_of([&] { PortForward(client, space, "absent", 9092); }).message(),
              HasSubstr("not found"));
  EXPECT_EQ(failure_of([&] { PortForward(Client(server.config("nobody")), space, "p", 9092); }).code(), 403);
}

TEST(PortForward, ChecksTheServerAndReachesIpv6) {
  const FakeServer server({.ipv6 = true}, [](const Peer& peer) {
    const std::string header = peer.read_header();
    const std::string key =
        header.substr(header.find("-Key: ") + 6, 24) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    std::string digest(SHA_DIGEST_LENGTH, '\0');
    SHA1(reinterpret_cast<const unsigned char*>(key.data()), key.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
    peer.write(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Accept: " +
        base64_encode(digest) + "\r\n\r\n");
    // Frames may be cut anywhere, so each byte gets a message of its own.
    for (const char byte : std::string{0, 0, 0, data, 0, 0, 0, 5} + "hello")
      peer.write(std::string{'\x82', 1, byte});
    peer.write(std::string{'\x88', 0});
    peer.wait_for_hangup();
  });
  Config config = server.config();
  PortForward forward(Client(config), "n", "p", 9092);
  EXPECT_EQ(read_up_to(forward, 6), "hello");
  config.tls_server_name = "another.example";
  EXPECT_THAT(failure_of([&] { PortForward(Client(config), "n", "p", 9092); }).message(),
              HasSubstr("not for another"));
}

}  // namespace
}  // namespace herald::kube

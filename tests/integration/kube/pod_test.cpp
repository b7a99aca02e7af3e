// The API server is real. The kubelet behind it is scripted, so that it can stall and fail.
#include <fmt/core.h>
#include <openssl/sha.h>

#include "base/hash.h"
#include "kube/port_forward.h"
#include "support.h"

namespace herald::kube {
namespace {

// RFC 6455, written apart from the client's library.
bool send_frame(const Peer& peer, char channel, const std::string& bytes) {
  const std::size_t size = bytes.size() + 1;
  const std::string length = size < 126
                                 ? std::string{static_cast<char>(size)}
                                 : std::string{126, static_cast<char>(size >> 8), static_cast<char>(size)};
  return peer.write('\x82' + length + channel + bytes);
}

// Empty at the end.
std::string receive_frame(const Peer& peer) {
  const std::string head = peer.read(2);
  if (head.size() < 2 || head[0] == '\x88') return {};
  std::size_t size = head[1] & 0x7f;
  if (size >= 126) {
    for (const unsigned char byte : peer.read(std::exchange(size, 0) == 126 ? 2 : 8)) size = size << 8 | byte;
  }
  const std::string mask = peer.read(4);
  std::string payload = peer.read(size);
  char* bytes = payload.data();
  const char* key = mask.data();
  for (std::size_t i = 0, end = payload.size(); i < end; ++i)
    bytes[i] = static_cast<char>(bytes[i] ^ key[i % 4]);
  return head[0] == '\x82' ? payload.substr(1) : receive_frame(peer);
}

void accept_forward(const Peer& peer) {
  const std::string header = peer.read_header();
  EXPECT_THAT(header, testing::ContainsRegex("ports?=9092"));
  const std::string key =
      header.substr(header.find("-Key: ") + 6, 24) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(key.data()), key.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  peer.write(
      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Protocol: v4.channel.k8s.io\r\nSec-WebSocket-Accept: " +
      base64_encode(digest) + "\r\n\r\n");
  for (const char channel : {'\0', '\1'}) send_frame(peer, channel, "\x84\x23");
}

void echo_forward(const Peer& peer) {
  accept_forward(peer);
  for (std::string bytes; !(bytes = receive_frame(peer)).empty() && send_frame(peer, 0, bytes);) {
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

TEST_F(RealPod, SendsWhatWasWrittenBeforeCloseAndWakesTheReader) {
  std::atomic<std::size_t> received = 0;
  const FakeServer kubelet([&](const Peer& peer) {
    accept_forward(peer);
    for (std::string bytes; !(bytes = receive_frame(peer)).empty();) received += bytes.size();
  });
  run_on(kubelet);
  PortForward forward(client, space, "p", 9092);
  const std::jthread reader([&] { EXPECT_EQ(read_up_to(forward, 1), ""); });
  forward.write(std::string(200'000, 'x'));
  forward.close();
  EXPECT_THROW(forward.write("late"), Error);
  EXPECT_TRUE(eventually([&] { return received == 200'000; }));
}

TEST_F(RealPod, ReportsWhyAForwardFails) {
  const FakeServer kubelet([](const Peer& peer) {
    accept_forward(peer);
    send_frame(peer, 0, "last");
    send_frame(peer, 1, "connection refused");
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
  const FakeServer server({.ipv6 = true}, echo_forward);
  Config config = server.config();
  PortForward forward(Client(config), "n", "p", 9092);
  forward.write("hello");
  EXPECT_EQ(read_up_to(forward, 5), "hello");
  config.tls_server_name = "another.example";
  EXPECT_THAT(failure_of([&] { PortForward(Client(config), "n", "p", 9092); }).message(),
              HasSubstr("not for another"));
}

}  // namespace
}  // namespace herald::kube

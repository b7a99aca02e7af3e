#include "tools/forward/conversation.h"

#include <gmock/gmock.h>

#include "kafka/wire.h"

namespace herald::forward {
namespace {

using kafka::Writer;
using testing::HasSubstr;
using testing::ThrowsMessage;

Conversation to_localhost() {
  return Conversation([](int, const kafka::Address&) { return kafka::Address{"127.0.0.1", 1}; });
}

std::string framed(const std::string& bytes) { return Writer(false).bytes(bytes).take(); }

std::string request(int key, int version, int id, const std::string& body = {}) {
  return framed(Writer(false).int16(key).int16(version).int32(id).string("client").raw(body).take());
}

std::string produce(int id, int acks) {
  return request(0, 12, id, Writer().end().string("transaction").int16(acks).take());
}

// Version 0.
std::string metadata_reply(int id, const std::string& host, int port) {
  return framed(Writer(false).int32(id).count(1).int32(7).string(host).int32(port).count(0).take());
}

TEST(Conversation, GivesTheSameBytesHoweverTheyArrive) {
  const std::string requests = produce(1, 0) + request(1, 15, 2) + request(3, 0, 3) + request(2, 1, 4);
  const std::string fetch = framed(Writer().int32(2).raw(std::string(300, 'r')).take());
  const std::string other = framed(Writer().int32(4).take());
  const std::string replies = fetch + metadata_reply(3, "a.long.name", 9092) + other;
  for (std::size_t piece = 1; piece <= replies.size(); ++piece) {
    Conversation conversation = to_localhost();
    std::string output;
    for (std::size_t at = 0; at < requests.size(); at += piece)
      conversation.from_client(requests.substr(at, piece));
    for (std::size_t at = 0; at < replies.size(); at += piece) {
      output += conversation.from_broker(std::string_view(replies).substr(at, piece));
    }
    ASSERT_EQ(output, fetch + metadata_reply(3, "127.0.0.1", 1) + other) << piece;
    EXPECT_FALSE(conversation.in_mid_reply());
  }
}

TEST(Conversation, StreamsAFetchOfAnySize) {
  Conversation conversation = to_localhost();
  conversation.from_client(request(1, 15, 1));
  const std::string start = Writer().int32(1 << 30).int32(1).raw("records").take();
  EXPECT_EQ(conversation.from_broker(start), start);
  EXPECT_EQ(conversation.from_broker("more"), "more");
  EXPECT_TRUE(conversation.in_mid_reply());
}

TEST(Conversation, PassesTheBareTokensOfAnOldSaslHandshake) {
  Conversation conversation = to_localhost();
  conversation.from_client(request(17, 0, 1, Writer(false).string("SCRAM-SHA-512").take()) + framed("n,,") +
                           framed("c=biws") + request(3, 0, 2));
  const std::string login = framed(Writer().int32(1).int16(0).take()) + framed("r=") + framed("");
  EXPECT_EQ(conversation.from_broker(login + metadata_reply(2, "a", 9092)),
            login + metadata_reply(2, "127.0.0.1", 1));
}

TEST(Conversation, SaysWhyItCannotGoOn) {
  const struct {
    std::string request;
    std::string reply;
    const char* cause;
  } cases[] = {
      {"\x16\x03\x01\x02", "", "the client speaks TLS"},
      {framed("ab"), "", "the client's request is malformed"},
      {request(1, 16, 1), "", "version 16 of API 1"},
      {request(3, 0, 1), Writer().int32((64 << 20) + 1).int32(1).take(), "over the 64 MiB"},
      {request(3, 0, 1), framed(Writer().int32(1).int32(5).take()), "the broker's reply is malformed"},
      {request(3, 0, 1), metadata_reply(2, "a", 1), "answers another request"},
      {produce(1, 0), metadata_reply(1, "a", 1), "answers no request"},
  };
  for (const auto& row : cases) {
    Conversation conversation = to_localhost();
    const auto talk = [&] {
      conversation.from_client(row.request);
      conversation.from_broker(row.reply);
    };
    EXPECT_THAT(talk, ThrowsMessage<Error>(HasSubstr(row.cause)));
  }
}

}  // namespace
}  // namespace herald::forward

#include <gmock/gmock.h>

#include "kafka/metadata.h"
#include "kafka/scram.h"
#include "scripted_stream.h"

namespace herald::kafka {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

Failure failure_of(const ScriptedStream::Script& script, const Settings& settings = {}) {
  try {
    Connection connection = ScriptedStream::connect(script, settings);
    metadata(connection, all_topics);
  } catch (const Failure& failure) {
    return failure;
  }
  throw std::logic_error("the call succeeded");
}

std::string metadata_reply(int partitions) {
  Writer reply;
  reply.end().int32(0).count(1).int32(1).string("a").int32(9092).null().end().string("cluster").int32(1);
  reply.count(1).int16(0).string("orders").int8(0).count(partitions);
  for (int i = 0; i < partitions; ++i)
    reply.int16(0).int32(i).int32(1).int32(0).int32s({1, 2}).int32s({1}).int32s({2}).end();
  return reply.int32(0).end().take();
}

TEST(Connection, ReadsALargeReply) {
  Connection connection =
      ScriptedStream::connect([](auto id) { return ScriptedStream::frame(id, metadata_reply(20'000)); });
  const Metadata result = metadata(connection, all_topics);
  ASSERT_EQ(result.topics.at(0).partitions.size(), 20'000);
  EXPECT_EQ(result.topics[0].partitions.back().index, 19'999);
  EXPECT_EQ(result.topics[0].partitions.back().offline, std::vector{2});
}

TEST(Connection, RefusesEveryTruncationOfAReply) {
  const std::string whole = metadata_reply(2);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const Failure failure =
        failure_of([&](auto id) { return ScriptedStream::frame(id, whole.substr(0, size)); });
    EXPECT_THAT(failure.what(), HasSubstr("peer:9092: the reply to Metadata is malformed")) << size;
  }
}

TEST(Connection, NamesWhatAnsweredInsteadOfKafka) {
  const struct {
    std::string answer;
    FailureKind kind;
    const char* text;
  } cases[] = {
      {"HTTP/1.1 400 Bad Request", FailureKind::http, "HTTP server"},
      {"\x15\x03\x03\x00\x02"s, FailureKind::tls_required, "expects TLS"},
      {"SSH-2.0-OpenSSH", FailureKind::protocol, "\"SSH-\""},
      {"\x1b[2J", FailureKind::protocol, "\\x1b[2J"},
      {"\x04\x00\x00\x01"s, FailureKind::protocol, "over the limit of 67108864 bytes"},
      {"\xff\xff\xff\xff", FailureKind::protocol, "over the limit"},
      {"\x00\x00\x00\x09short"s, FailureKind::closed, ""},
      {ScriptedStream::frame("else", metadata_reply(1)), FailureKind::protocol, "another request"},
  };
  for (const auto& row : cases) {
    const Failure failure = failure_of([&](auto) { return row.answer; });
    EXPECT_EQ(failure.kind(), row.kind) << failure.what();
    EXPECT_THAT(failure.what(), HasSubstr(row.text));
  }
}

TEST(Connection, DropsALoginErrorThatQuotesThePassword) {
  int replies = 0;
  const auto script = [&](auto id) {
    Writer reply(false);
    replies++ == 0 ? reply.int16(0).count(0) : reply.int16(58).string("no user with hunter2");
    return ScriptedStream::frame(id, reply.written());
  };
  EXPECT_STREQ(failure_of(script, {.sasl = Sasl{"PLAIN", "app", "hunter2"}}).what(),
               "peer:9092: the PLAIN login was refused (SASL_AUTHENTICATION_FAILED)");
}

TEST(Scram, FollowsTheExampleInRfc7677) {
  ScramExchange exchange(Scram::sha_256, "user", "pencil", "rOprNGfwEbeRWgbNEkqO");
  const std::string nonce = "r=rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
  EXPECT_EQ(exchange.first_message(), "n,,n=user,r=rOprNGfwEbeRWgbNEkqO");
  EXPECT_FALSE(exchange.accepts("v="));
  EXPECT_EQ(exchange.final_message(nonce + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096"),
            "c=biws," + nonce + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
  EXPECT_TRUE(exchange.accepts("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4="));
  EXPECT_FALSE(exchange.accepts("v=7rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4="));
}

TEST(Scram, RefusesABadChallenge) {
  for (const char* challenge : {"", "r=other,s=AAAA,i=4096", "r=ours1,s=!,i=4096", "r=ours1,s=AAAA,i=1",
                                "r=ours1,s=AAAA,i=2000000000"}) {
    EXPECT_THROW(ScramExchange(Scram::sha_512, "app", "x", "ours").final_message(challenge), Malformed)
        << challenge;
  }
}

TEST(Uuid, IsUnpaddedBase64Url) {
  EXPECT_EQ(uuid_to_text("\xfb\xff" + std::string(14, '\0')), "-_8AAAAAAAAAAAAAAAAAAA");
  EXPECT_EQ(uuid_from_text("-_8AAAAAAAAAAAAAAAAAAA"), "\xfb\xff" + std::string(14, '\0'));
  EXPECT_THROW(uuid_from_text("short"), Error);
}

TEST(ErrorName, CoversKnownAndUnknownCodes) {
  EXPECT_EQ(error_name(ErrorCode::unknown_server_error), "UNKNOWN_SERVER_ERROR");
  EXPECT_EQ(error_name(ErrorCode::voter_not_found), "VOTER_NOT_FOUND");
  EXPECT_EQ(error_name(ErrorCode{999}), "error 999");
}

}  // namespace
}  // namespace herald::kafka

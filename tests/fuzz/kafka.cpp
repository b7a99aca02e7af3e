// The first byte chooses a reader, the second is its parameter, and the rest is what the broker sends.
#include <algorithm>
#include <cstdlib>

#include "kafka/access.h"
#include "kafka/configs.h"
#include "kafka/metadata.h"
#include "kafka/partitions.h"
#include "kafka/quorum.h"
#include "kafka/sasl.h"
#include "kafka/scram.h"
#include "tests/unit/kafka/scripted_stream.h"
#include "tools/forward/conversation.h"

namespace {

using namespace herald::kafka;

void check(bool holds) {
  if (!holds) std::abort();
}

void check_printable(std::string_view message) {
  check(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }));
}

void (*const calls[])(Connection&) = {
    [](Connection& c) { api_versions(c); },
    [](Connection& c) { metadata(c, all_topics); },
    [](Connection& c) { describe_cluster(c); },
    [](Connection& c) { describe_configs(c, {{Resource::Type{}, ""}}); },
    [](Connection& c) { alter_configs(c, {{Resource::broker(1), {}}}); },
    [](Connection& c) { elect_preferred_leaders(c, {}); },
    [](Connection& c) { alter_reassignments(c, {}); },
    [](Connection& c) { list_reassignments(c); },
    [](Connection& c) { describe_quorum(c); },
    [](Connection& c) { unregister_broker(c, 1); },
    [](Connection& c) { delete_scram_user(c, "app", Scram::sha_256); },
    [](Connection& c) { describe_acls(c); },
    [](Connection& c) { create_acls(c, {Acl{}}); },
    [](Connection& c) { delete_acls(c, {Acl{}}); },
    [](Connection& c) { sasl_mechanisms(c); },
    [](Connection& c) { log_in(c, {"OAUTHBEARER", "", "token"}); },
    [](Connection& c) { log_in(c, {"SCRAM-SHA-256", "app", "password"}); },
};

// Zeros are the "no error, nothing here" of every field, so padding with them lets short inputs reach far.
std::string padded(std::string_view bytes, std::uint8_t parameter) {
  return std::string(bytes) + std::string(parameter & 0x80 ? 0 : 64, '\0');
}

void fuzz_call(void (*call)(Connection&), std::uint8_t parameter, std::string_view bytes) {
  int replies = 0;
  Connection connection = ScriptedStream::connect([&](std::string_view id) {
    if (parameter == 0xff) return std::string(bytes);
    // An odd parameter lets the first reply, a SASL handshake's, succeed.
    const bool skip = replies++ == 0 && parameter % 2 == 1;
    return ScriptedStream::frame(id, padded(skip ? "" : bytes, parameter));
  });
  try {
    call(connection);
  } catch (const Failure& failure) {
    check_printable(failure.what());
  }
}

void fuzz_scram(std::string_view bytes) {
  ScramExchange exchange(Scram::sha_256, "app", "password", "n");
  try {
    exchange.final_message("r=n,s=" + std::string(bytes));
  } catch (const Malformed& cause) {
    check_printable(cause.what());
  }
  check(!exchange.accepts(bytes));
}

// What a client gets when both sides' bytes come in pieces of this size; nothing if it is disconnected.
std::optional<std::string> forwarded(std::string_view request, std::string_view reply, std::size_t piece) {
  herald::forward::Conversation conversation([](int, const Address&) { return Address{"127.0.0.1", 1}; });
  std::string output;
  try {
    for (std::size_t at = 0; at < request.size(); at += piece)
      conversation.from_client(request.substr(at, piece));
    for (std::size_t at = 0; at < reply.size(); at += piece)
      output += conversation.from_broker(reply.substr(at, piece));
  } catch (const herald::Error& error) {
    check_printable(error.what());
    return std::nullopt;
  }
  return output;
}

void fuzz_forward(int key, std::uint8_t parameter, std::string_view bytes) {
  Writer header(false);
  header.int16(key).int16(parameter & 0xf).raw("corr").string("").raw({"\0\0\1\1", 4});
  // With no key, the bytes are both the request and the reply, sizes and all.
  const std::string request = key < 0 ? std::string(bytes) : Writer(false).bytes(header.written()).take();
  const std::string reply = key < 0 ? request : ScriptedStream::frame("corr", padded(bytes, parameter));
  check(forwarded(request, reply, 1 << 20) == forwarded(request, reply, 3 + (parameter >> 4)));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 2, size - 2);
  constexpr int keys[] = {-1, 0, 1, 3, 10, 18, 60, 78, 79};
  const std::size_t choice = data[0] % (std::size(calls) + std::size(keys) + 1);
  if (choice < std::size(calls)) {
    fuzz_call(calls[choice], data[1], bytes);
  } else if (choice - std::size(calls) < std::size(keys)) {
    fuzz_forward(keys[choice - std::size(calls)], data[1], bytes);
  } else {
    fuzz_scram(bytes);
  }
  return 0;
}

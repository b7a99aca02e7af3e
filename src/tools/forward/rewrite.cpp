#include "tools/forward/rewrite.h"

#include <algorithm>

#include "kafka/wire.h"

namespace herald::forward {
namespace {

using kafka::Reader;

// Walks a reply and copies it, but for the fields that are replaced.
class Editor {
 public:
  Editor(std::string_view bytes, bool flexible, const Relocate& relocate)
      : in(bytes, flexible), uncopied_(bytes), out_(flexible), relocate_(relocate) {}

  // A node id, a host and a port.
  void address() {
    const int id = in.int32();
    if (id < 0) {  // no broker, as when there is no coordinator
      in.string();
      in.int32();
      return;
    }
    replace([&] {
      const kafka::Address advertised{in.string(), static_cast<std::uint16_t>(in.int32())};
      const kafka::Address local = relocate_(id, advertised);
      out_.string(local.host).int32(local.port);
    });
  }

  void nodes_with_racks() {
    in.each([&] {
      address();
      in.nullable_string();
    });
  }

  // The tagged fields at the end of a reply, of which the first lists nodes.
  void tagged_nodes() {
    for (std::uint32_t left = in.varint(); left > 0; --left) {
      if (in.varint() != 0) {
        in.skip(in.varint());
        continue;
      }
      replace([&] {
        Editor field(in.raw(in.varint()), true, relocate_);
        field.nodes_with_racks();
        const std::string nodes = field.finish();
        out_.varint(nodes.size()).raw(nodes);
      });
    }
  }

  void cap_int16(std::int16_t highest) {
    replace([&] { out_.int16(std::min(in.int16(), highest)); });
  }

  std::string finish() { return out_.raw(uncopied_).take(); }

  Reader in;

 private:
  // What `edit` reads is dropped, and what it writes takes its place.
  template <typename Edit>
  void replace(Edit edit) {
    out_.raw(uncopied_.substr(0, uncopied_.size() - in.rest().size()));
    edit();
    uncopied_ = in.rest();
  }

  std::string_view uncopied_;
  kafka::Writer out_;
  const Relocate& relocate_;
};

void edit_produce(Editor& reply, int version) {
  Reader& in = reply.in;
  in.each([&] {
    version >= 13 ? in.skip(kafka::uuid_size) : void(in.nullable_string());
    in.each([&] {
      in.skip(4 + 2 + 8 + 8 + 8);  // index, error, base offset, append time, start offset
      in.each([&] {                // the records' errors
        in.int32();
        in.nullable_string();
      });
      in.nullable_string();
    });
  });
  in.int32();  // throttle time
  reply.tagged_nodes();
}

void edit_metadata(Editor& reply, int version) {
  if (version >= 3) reply.in.int32();  // throttle time
  version >= 1 ? reply.nodes_with_racks() : reply.in.each([&] { reply.address(); });
}

void edit_find_coordinator(Editor& reply, int version) {
  Reader& in = reply.in;
  if (version >= 1) in.int32();  // throttle time
  if (version < 4) {
    version >= 1 ? void(in.outcome()) : void(in.error());
    return reply.address();
  }
  in.each([&] {
    in.nullable_string();  // the key
    reply.address();
    in.outcome();
  });
}

void edit_describe_cluster(Editor& reply, int version) {
  constexpr int brokers = 1;
  Reader& in = reply.in;
  in.int32();  // throttle time
  in.outcome();
  if (version >= 1 && in.int8() != brokers) return;
  in.nullable_string();  // cluster id
  in.int32();            // controller
  in.each([&] {
    reply.address();
    in.nullable_string();            // rack
    if (version >= 2) in.boolean();  // fenced
  });
}

// ShareFetch and ShareAcknowledge differ only in these.
void edit_share(Editor& reply, bool has_lock_timeout, bool has_records) {
  Reader& in = reply.in;
  in.int32();  // throttle time
  in.outcome();
  if (has_lock_timeout) in.int32();
  in.each([&] {
    in.skip(kafka::uuid_size);
    in.each([&] {
      in.int32();  // index
      in.outcome();
      if (has_records) in.outcome();  // of the acknowledgement
      in.skip(4 + 4);                 // the leader's id and epoch
      in.skip_tags();
      if (!has_records) return;
      in.bytes();
      in.each([&] { in.skip(8 + 8 + 2); });  // acquired offsets and their delivery count
    });
  });
  reply.nodes_with_racks();
}

void edit_api_versions(Editor& reply, int version);

struct Rule {
  std::int16_t key;
  std::int16_t highest;  // of the versions that we understand
  std::int16_t first_edited;
  std::int16_t first_flexible;
  void (*edit)(Editor&, int version);
};

constexpr std::int16_t api_versions = 18;
constexpr Rule rules[] = {
    {0, 13, 10, 9, edit_produce},
    // From version 16, addresses follow the records of a Fetch, which could then not be streamed.
    {1, 15, 16, 12, nullptr},
    {3, 13, 0, 9, edit_metadata},
    {10, 6, 0, 3, edit_find_coordinator},
    // A client sends this before it knows any limit, and the part that we edit is the same in every version.
    {api_versions, INT16_MAX, 0, 3, edit_api_versions},
    {60, 2, 0, 0, edit_describe_cluster},
    {78, 2, 0, 0, [](Editor& reply, int version) { edit_share(reply, version >= 1, true); }},
    {79, 2, 0, 0, [](Editor& reply, int version) { edit_share(reply, version >= 2, false); }},
};

const Rule* rule_for(std::int16_t key) {
  const Rule* rule = std::ranges::find(rules, key, &Rule::key);
  return rule == std::end(rules) ? nullptr : rule;
}

void edit_api_versions(Editor& reply, int /*version*/) {
  Reader& in = reply.in;
  // A refusal is in version 0 whatever was asked, and lists only ApiVersions itself.
  if (in.error() != kafka::ErrorCode::none) return;
  in.each([&] {
    const Rule* rule = rule_for(in.int16());
    in.int16();  // the lowest version
    reply.cap_int16(rule ? rule->highest : std::int16_t{INT16_MAX});
  });
}

}  // namespace

bool is_understood(Call call) {
  const Rule* rule = rule_for(call.key);
  return !rule || call.version <= rule->highest;
}

bool needs_rewriting(Call call) {
  const Rule* rule = rule_for(call.key);
  return rule && call.version >= rule->first_edited && call.version <= rule->highest;
}

std::string rewrite_reply(Call call, std::string_view reply, const Relocate& relocate) {
  if (!needs_rewriting(call)) return std::string(reply);
  const Rule& rule = *rule_for(call.key);
  Editor editor(reply, call.version >= rule.first_flexible, relocate);
  editor.in.int32();  // correlation id
  if (call.key != api_versions) editor.in.skip_tags();
  rule.edit(editor, call.version);
  return editor.finish();
}

}  // namespace herald::forward

#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/failure.h"

// Kafka's encoding. A "flexible" version of a message has varint lengths, and tagged fields after each
// structure.
namespace herald::kafka {

inline constexpr std::size_t uuid_size = 16;

struct Malformed : std::runtime_error {
  using runtime_error::runtime_error;
};

struct TaggedField {
  std::uint32_t tag = 0;
  std::string_view value;
};

// Throws Malformed rather than read past the end, and allocates nothing on the word of a length.
class Reader {
 public:
  Reader(std::string_view bytes, bool flexible) : rest_(bytes), flexible_(flexible) {}

  std::string_view rest() const { return rest_; }
  std::string_view raw(std::size_t size);
  void skip(std::size_t size) { raw(size); }

  std::int8_t int8() { return static_cast<std::int8_t>(big_endian(1)); }
  std::int16_t int16() { return static_cast<std::int16_t>(big_endian(2)); }
  std::int32_t int32() { return static_cast<std::int32_t>(big_endian(4)); }
  std::int64_t int64() { return static_cast<std::int64_t>(big_endian(8)); }
  bool boolean() { return int8() != 0; }
  std::uint32_t varint();
  ErrorCode error() { return static_cast<ErrorCode>(int16()); }
  // An error code, then its message.
  Outcome outcome();

  std::optional<std::string_view> nullable_string();
  // Null reads as empty, here and below.
  std::string string() { return std::string(nullable_string().value_or("")); }
  std::string_view bytes() { return raw(count()); }
  // The length of an array.
  std::size_t count();
  std::vector<int> int32s();

  // Calls visit(TaggedField) for each field at the end of a structure.
  template <typename Visit>
  void tagged_fields(Visit visit) {
    for (std::uint32_t left = flexible_ ? varint() : 0; left > 0; --left) {
      const std::uint32_t tag = varint();
      visit(TaggedField{tag, raw(varint())});
    }
  }
  void skip_tags();

  // Calls read() for each structure in an array.
  template <typename Read>
  void each(Read read) {
    for (std::size_t left = count(); left > 0; --left) {
      read();
      skip_tags();
    }
  }

 private:
  std::uint64_t big_endian(std::size_t size);

  std::string_view rest_;
  bool flexible_;
};

class Writer {
 public:
  explicit Writer(bool flexible = true) : flexible_(flexible) {}

  const std::string& written() const { return written_; }
  std::string take() { return std::move(written_); }
  Writer& raw(std::string_view bytes);

  template <typename Value>
  Writer& int8(Value value) {
    return big_endian(static_cast<std::int8_t>(value), 1);
  }
  Writer& int16(std::int64_t value) { return big_endian(value, 2); }
  Writer& int32(std::int64_t value) { return big_endian(value, 4); }
  Writer& varint(std::size_t value);

  Writer& string(std::string_view text);
  Writer& bytes(std::string_view bytes) { return count(bytes.size()).raw(bytes); }
  Writer& count(std::size_t size);
  Writer& int32s(const std::vector<int>& values);
  // A null string or array, in a flexible version.
  Writer& null() { return varint(0); }
  // Ends a structure.
  Writer& end() { return flexible_ ? varint(0) : *this; }

  // An array with one structure per item.
  template <typename Items, typename Write>
  Writer& each(const Items& items, Write write) {
    count(items.size());
    for (const auto& item : items) {
      write(item);
      end();
    }
    return *this;
  }

 private:
  Writer& big_endian(std::int64_t value, int size);

  std::string written_;
  bool flexible_;
};

// Kafka writes a UUID as unpadded base64url. Parsing throws Error.
std::string uuid_to_text(std::string_view bytes);
std::string uuid_from_text(std::string_view text);

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace herald::kafka

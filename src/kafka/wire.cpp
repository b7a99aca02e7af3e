#include "kafka/wire.h"

#include <openssl/evp.h>

#include <algorithm>

namespace herald::kafka {

std::string_view Reader::raw(std::size_t size) {
  if (size > rest_.size()) throw Malformed("it ends in the middle of a field");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::uint64_t Reader::big_endian(std::size_t size) {
  std::uint64_t value = 0;
  for (const char byte : raw(size)) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

std::uint32_t Reader::varint() {
  std::uint32_t value = 0;
  for (int shift = 0; shift < 32; shift += 7) {
    const auto byte = static_cast<std::uint32_t>(big_endian(1));
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw Malformed("a varint is longer than five bytes");
}

Outcome Reader::outcome() { return {error(), string()}; }

std::optional<std::string_view> Reader::nullable_string() {
  const std::int64_t size = flexible_ ? std::int64_t{varint()} - 1 : int16();
  if (size < 0) return std::nullopt;
  return raw(size);
}

std::size_t Reader::count() {
  const std::int64_t size = flexible_ ? std::int64_t{varint()} - 1 : int32();
  if (size > std::ssize(rest_)) throw Malformed("a length reaches past its end");
  return std::max<std::int64_t>(size, 0);
}

std::vector<int> Reader::int32s() {
  Reader items(raw(count() * 4), false);
  std::vector<int> values(items.rest().size() / 4);
  for (int& value : values) value = items.int32();
  return values;
}

void Reader::skip_tags() {
  tagged_fields([](const TaggedField&) {});
}

Writer& Writer::raw(std::string_view bytes) {
  written_ += bytes;
  return *this;
}

Writer& Writer::big_endian(std::int64_t value, int size) {
  for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) written_ += static_cast<char>(value >> shift);
  return *this;
}

Writer& Writer::varint(std::size_t value) {
  for (; value >= 0x80; value >>= 7) written_ += static_cast<char>(value | 0x80);
  written_ += static_cast<char>(value);
  return *this;
}

Writer& Writer::string(std::string_view text) {
  if (text.size() > INT16_MAX) throw Error({.cause = "Kafka takes no name or value over 32,767 bytes"});
  return (flexible_ ? count(text.size()) : int16(std::ssize(text))).raw(text);
}

Writer& Writer::count(std::size_t size) {
  return flexible_ ? varint(size + 1) : int32(static_cast<std::int64_t>(size));
}

Writer& Writer::int32s(const std::vector<int>& values) {
  count(values.size());
  for (const int value : values) int32(value);
  return *this;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  // OpenSSL decodes the padding too.
  const int padding = text.ends_with("==") ? 2 : int{text.ends_with('=')};
  if (size < padding) return std::nullopt;
  bytes.resize(size - padding);
  return bytes;
}

std::string uuid_to_text(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::string uuid_from_text(std::string_view text) {
  std::string padded = std::string(text) + "==";
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  const auto bytes = from_base64(padded);
  if (!bytes || bytes->size() != uuid_size) throw Error({printable(text), "this is not a Kafka UUID"});
  return *bytes;
}

}  // namespace herald::kafka

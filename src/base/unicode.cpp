#include "base/unicode.h"

#include <bit>

namespace herald {
namespace {

bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

std::string utf16_bytes_to_utf8(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
    units += static_cast<char16_t>(high << 8U | low);
  }
  return from_utf16(units);
}

}  // namespace

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> tail) | (code >> (6 * tail)));
  for (unsigned i = tail; i-- > 0;) text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
}

std::optional<char32_t> take_utf8(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const auto tail = static_cast<std::size_t>(std::countl_one(lead) - 1);
  if (tail < 1 || tail > 3 || text.size() < tail) return std::nullopt;
  char32_t code = lead & (0x3FU >> tail);
  for (const char byte : text.substr(0, tail)) {
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    code = code << 6U | (byte & 0x3F);
  }
  const char32_t least = tail == 1 ? 0x80 : tail == 2 ? 0x800 : 0x10000;
  if (code < least || code > 0x10FFFF || is_surrogate(code)) return std::nullopt;
  text.remove_prefix(tail);
  return code;
}

std::string from_utf16(std::u16string_view units) {
  std::string text;
  for (std::size_t i = 0; i < units.size(); ++i) {
    char32_t code = units[i];
    if ((code & 0xFC00U) == 0xD800 && i + 1 < units.size() && (units[i + 1] & 0xFC00U) == 0xDC00) {
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (units[++i] & 0x3FFU);
    }
    append_utf8(text, is_surrogate(code) ? replacement_character : code);
  }
  return text;
}

std::string decode_text(std::string_view bytes) {
  std::string converted;
  // Without a mark, UTF-16 shows in the zero byte of its first character.
  const bool big_endian =
      bytes.starts_with("\xFE\xFF") || (bytes.size() > 1 && bytes[0] == 0 && bytes[1] != 0);
  if (big_endian || bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[0] != 0 && bytes[1] == 0)) {
    converted = utf16_bytes_to_utf8(bytes, big_endian);
    bytes = converted;
  }
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    // Files joined with cat have a mark wherever one of them began.
    if (bytes[i] == '\xEF' && (text.empty() || text.back() == '\n') && bytes.substr(i, 3) == "\xEF\xBB\xBF") {
      i += 2;
    } else if (bytes[i] != '\r') {
      text += bytes[i];
    } else if (i + 1 == bytes.size() || bytes[i + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

}  // namespace herald

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace herald {

inline constexpr char32_t replacement_character = 0xFFFD;

void append_utf8(std::string& text, char32_t code);

// Removes the first character of non-empty `text`. If that is not UTF-8, removes one byte and gives nothing.
std::optional<char32_t> take_utf8(std::string_view& text);

// A surrogate without its partner becomes the replacement character.
std::string from_utf16(std::u16string_view units);

// A text file however an editor saved it, with LF line ends and no byte order mark. UTF-16 becomes UTF-8.
std::string decode_text(std::string_view bytes);

}  // namespace herald

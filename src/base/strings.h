#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace herald {

// Without spaces and control characters at either end.
std::string_view trimmed(std::string_view text);
// Keeps empty parts, so empty text gives one.
std::vector<std::string> split_at(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);
// "1 topic", "2 topics".
std::string counted(std::size_t count, std::string_view noun);
// ASCII only.
std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);
// The whole text as a decimal number, with an optional sign.
std::optional<int> whole_number(std::string_view text);

}  // namespace herald

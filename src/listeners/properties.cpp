#include "listeners/properties.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace herald::listeners {
namespace {

constexpr std::string_view property_blanks = " \t\f";

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(property_blanks), text.size()));
}

std::string_view take_natural_line(std::string_view& bytes) {
  const auto line = bytes.substr(0, bytes.find_first_of("\r\n"));
  bytes.remove_prefix(line.size());
  bytes.remove_prefix(bytes.starts_with("\r\n") ? 2 : bytes.empty() ? 0 : 1);
  return line;
}

std::string unescape_property(std::string_view text, std::string_view name, int line) {
  std::u16string units;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned unit = static_cast<unsigned char>(text[i]);
    if (unit == '\\' && ++i < text.size()) {
      const auto control = std::string_view("tnrf").find(text[i]);
      unit = static_cast<unsigned char>(control == std::string_view::npos ? text[i] : "\t\n\r\f"[control]);
      if (unit == 'u') {
        const auto digits = text.substr(i + 1, 4);
        if (std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data() !=
            4) {
          throw Error({fmt::format("{}:{}", name, line), "\\u is not followed by four hexadecimal digits",
                       "write a backslash as \\\\, or use / in paths"});
        }
        i += 4;
      }
    }
    units += static_cast<char16_t>(unit);
  }
  return from_utf16(units);
}

PropertyEntry split_property(std::string_view text, std::string_view name, int line) {
  std::size_t end = 0;
  while (end < text.size() && std::string_view("=: \t\f").find(text[end]) == std::string_view::npos) {
    end += text[end] == '\\' ? 2 : 1;
  }
  auto value = without_leading_blanks(text.substr(std::min(end, text.size())));
  if (value.starts_with('=') || value.starts_with(':')) value = without_leading_blanks(value.substr(1));
  return {unescape_property(text.substr(0, end), name, line), unescape_property(value, name, line), line};
}

void append_escaped_property(std::string& out, std::string_view text, bool is_key) {
  for (bool first = true; !text.empty(); first = false) {
    const auto code = static_cast<unsigned>(take_utf8(text).value_or(replacement_character));
    if (code >= 0x10000) {
      out += fmt::format("\\u{:04X}\\u{:04X}", 0xD800 + ((code - 0x10000) >> 10U), 0xDC00 + (code & 0x3FFU));
    } else if (code == '\n') {
      out += "\\n";
    } else if (code < ' ' || code > '~') {
      out += fmt::format("\\u{:04X}", code);
    } else {
      const std::string_view special = is_key ? "\\ =:#!" : first ? "\\ " : "\\";
      if (special.find(static_cast<char>(code)) != std::string_view::npos) out += '\\';
      out += static_cast<char>(code);
    }
  }
}

}  // namespace

std::vector<PropertyEntry> parse_property_entries(std::string_view bytes, std::string_view name,
                                                  int first_line) {
  std::vector<PropertyEntry> entries;
  std::string logical;
  int entry_line = 0;
  for (int line = first_line; !bytes.empty(); ++line) {
    const bool ends_in_crlf = bytes.ends_with("\r\n");
    const auto text = without_leading_blanks(take_natural_line(bytes));
    if (logical.empty()) {
      if (text.empty() || text[0] == '#' || text[0] == '!') continue;
      entry_line = line;
    }
    const bool continues = (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
    logical += text.substr(0, text.size() - (continues ? 1 : 0));
    // Java makes an empty key of a lone backslash on the last line, unless CRLF follows it.
    if (continues && (!bytes.empty() || (logical.empty() && ends_in_crlf))) continue;
    entries.push_back(split_property(logical, name, entry_line));
    logical.clear();
  }
  return entries;
}

Properties parse_properties(std::string_view bytes, std::string_view name) {
  Properties properties;
  for (auto& entry : parse_property_entries(bytes, name)) properties[entry.key] = std::move(entry.value);
  return properties;
}

std::string write_properties(const Properties& properties) {
  std::string out;
  for (const auto& [key, value] : properties) {
    append_escaped_property(out, key, true);
    out += '=';
    append_escaped_property(out, value, false);
    out += '\n';
  }
  return out;
}

std::optional<std::string> setting_of_variable(std::string_view variable, std::string_view prefix) {
  if (!variable.starts_with(prefix) || variable.size() == prefix.size()) return std::nullopt;
  std::string key;
  for (auto rest = variable.substr(prefix.size()); !rest.empty();) {
    const std::size_t run = rest.starts_with("___") ? 3 : rest.starts_with("__") ? 2 : 1;
    key += rest[0] == '_' ? "._-"[run - 1] : rest[0];
    rest.remove_prefix(run);
  }
  return lower_case(key);
}

std::string variable_of_setting(std::string_view key, std::string_view prefix) {
  std::string variable(prefix);
  for (const char c : upper_case(key)) {
    const auto separator = std::string_view("._-").find(c);
    if (separator == std::string_view::npos) {
      variable += c;
    } else {
      variable.append(separator + 1, '_');
    }
  }
  return variable;
}

std::string jaas_quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    // A line end would close the quote.
    quoted += c == '\n' ? "\\n" : c == '\r' ? "\\r" : std::string(1, c);
  }
  return quoted + '"';
}

}  // namespace herald::listeners

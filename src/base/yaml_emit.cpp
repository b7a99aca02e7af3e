#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/strings.h"
#include "base/unicode.h"
#include "base/yaml.h"

namespace herald {
namespace {

bool yaml_printable(char32_t code) {
  return (code >= ' ' && code < 0x7F) || (code > 0xA0 && code != 0x2028 && code != 0x2029 && code != 0xFEFF &&
                                          code != 0xFFFE && code != 0xFFFF);
}

// Deliberately narrow: other readers also see dates and base-60 numbers in text that begins with a digit.
bool safe_unquoted(const std::string& text) {
  if (text.empty() || text.back() == ':' || text.back() == ' ' || text.find(": ") != std::string::npos)
    return false;
  const auto only = [&text](std::string_view others) {
    return std::ranges::all_of(text, [others](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.find(c) != std::string_view::npos;
    });
  };
  const bool word =
      (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '/') && only("_./:@=- ");
  const bool quantity = text[0] > '0' && text[0] <= '9' && only("") && text.back() > '9';
  return (word || quantity) && yaml_scalar(text).is_string();
}

std::string yaml_inline_text(const std::string& text) {
  if (safe_unquoted(text)) return text;
  std::string quoted = "\"";
  for (std::string_view rest = text; !rest.empty();) {
    const char32_t code = take_utf8(rest).value_or(replacement_character);
    if (code == '"' || code == '\\') quoted += '\\';
    if (yaml_printable(code)) {
      append_utf8(quoted, code);
    } else {
      quoted += code == '\n' ? "\\n" : fmt::format("\\u{:04X}", static_cast<unsigned>(code));
    }
  }
  return quoted + '"';
}

bool suits_literal_block(std::string_view text) {
  if (text.find('\n') == std::string_view::npos || text[0] == ' ' || text[0] == '\n' ||
      text.ends_with("\n\n") || text.ends_with(' ') || text.find(" \n") != std::string_view::npos) {
    return false;
  }
  while (!text.empty()) {
    const char32_t code = take_utf8(text).value_or(0);
    if (code != '\n' && !yaml_printable(code)) return false;
  }
  return true;
}

// Continues the current line. Further lines are indented by `indent`.
void emit_yaml(std::string& out, const Json& value, const std::string& indent) {
  if (value.is_structured() && !value.empty()) {
    for (auto entry = value.begin(); entry != value.end(); ++entry) {
      if (entry != value.begin()) out += indent;
      if (value.is_array()) {
        out += "- ";
      } else {
        out += yaml_inline_text(entry.key());
        out += entry->is_structured() && !entry->empty() ? ":\n  " + indent : ": ";
      }
      emit_yaml(out, *entry, indent + "  ");
    }
  } else if (!value.is_string()) {
    out += dump(value) + '\n';
  } else if (const auto& text = value.get_ref<const std::string&>();
             !indent.empty() && suits_literal_block(text)) {
    const bool ends_line = text.ends_with('\n');
    out += ends_line ? "|\n" : "|-\n";
    for (const auto& line :
         split_at(std::string_view(text).substr(0, text.size() - (ends_line ? 1 : 0)), '\n')) {
      out += line.empty() ? "\n" : indent + line + '\n';
    }
  } else {
    out += yaml_inline_text(text) + '\n';
  }
}

}  // namespace

std::string to_yaml(const Json& value) {
  std::string out;
  emit_yaml(out, value, "");
  return out;
}

}  // namespace herald

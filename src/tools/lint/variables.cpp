#include "tools/lint/variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace herald::lint {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::size_t name_length(std::string_view text) {
  const auto in_name = [](char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, in_name) - text.begin());
}

// Where the bracket that `text` begins with is closed.
std::size_t closing_bracket(std::string_view text) {
  const char close = text[0] == '{' ? '}' : text[0] == '(' ? ')' : '>';
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == text[0]) ++depth;
    if (text[i] == close && --depth == 0) return i;
  }
  return nowhere;
}

Error error_at(const Place& place, std::string cause, std::string remedy) {
  return Error({fmt::format("{}:{}", place.file, place.line), std::move(cause), std::move(remedy)});
}

std::string expand_nested(std::string_view text, const Lookup& lookup, Budget& budget, const Place& place,
                          int depth) {
  if (depth > max_variable_depth) {
    throw error_at(place, fmt::format("variables are nested deeper than the limit of {}", max_variable_depth),
                   "simplify the value");
  }
  std::string out;
  for (auto dollar = text.find('$'); dollar != nowhere; dollar = text.find('$')) {
    out += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    const bool braced = text.starts_with('{');
    const auto length = braced ? closing_bracket(text) : name_length(text);
    if (length == nowhere) return out.append("$").append(text);
    if (length == 0) {
      out += '$';
      if (text.starts_with('$')) text.remove_prefix(1);
      continue;
    }
    const auto written = text.substr(0, length + (braced ? 1 : 0));
    text.remove_prefix(written.size());
    auto rest = braced ? written.substr(1, length - 1) : written;
    const std::string name(rest.substr(0, name_length(rest)));
    rest.remove_prefix(name.size());
    auto value = lookup(name);
    if (rest.starts_with(':')) {
      rest.remove_prefix(1);
      if (value && value->empty()) value.reset();
    }
    if (rest.starts_with(value ? '+' : '-')) {
      out += expand_nested(rest.substr(1), lookup, budget, place, depth + 1);
    } else if (value) {
      budget.spend(value->size(), place);
      out += *value;
    } else if (!rest.starts_with('+')) {
      out += unknown_text("${" + name + "}");
    }
  }
  return out.append(text);
}

// Removes a quoted value, which may span lines, from the front of `text`.
std::optional<std::string> take_quoted(std::string_view& text) {
  std::string value;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) {
      text.remove_prefix(i + 1);
      return value;
    }
    const char next = i + 1 < text.size() ? text[i + 1] : ' ';
    if (text[i] == '\\' && (next == text[0] || (text[0] == '"' && contains("\\n$", {&next, 1})))) {
      value += next == 'n' ? "\n" : next == '$' ? "$$" : std::string(1, next);
      ++i;
    } else {
      value += text[i];
    }
  }
  return std::nullopt;
}

}  // namespace

std::string unknown_text(std::string_view written) {
  return unknown_begins + without_marks(std::string(written)) + unknown_ends;
}

bool has_unknown(std::string_view value) { return value.find(unknown_begins) != nowhere; }

std::string without_marks(std::string value) {
  std::erase_if(value, [](char c) { return c == unknown_begins || c == unknown_ends; });
  return value;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return contains(text, part); });
}

void Budget::spend(std::size_t bytes, const Place& place) {
  spent_ += bytes;
  if (spent_ <= max_bytes) return;
  throw error_at(place, fmt::format("variables expand past the limit of {} bytes", max_bytes),
                 "lint fewer files at once, or repeat less");
}

std::string expand_compose(std::string_view text, const Lookup& lookup, Budget& budget, const Place& place) {
  return expand_nested(text, lookup, budget, place, 0);
}

std::string expand_kubernetes(std::string_view text, const Lookup& lookup, Budget& budget,
                              const Place& place) {
  std::string out;
  for (auto dollar = text.find('$'); dollar != nowhere; dollar = text.find('$')) {
    out += text.substr(0, dollar);
    text.remove_prefix(dollar);
    if (!text.starts_with("$(")) {
      out += '$';
      text.remove_prefix(text.starts_with("$$") ? 2 : 1);
      continue;
    }
    const auto end = text.find(')');
    if (end == nowhere) break;
    const auto value =
        lookup(std::string(text.substr(2, end - 2))).value_or(std::string(text.substr(0, end + 1)));
    budget.spend(value.size(), place);
    out += value;
    text.remove_prefix(end + 1);
  }
  return out.append(text);
}

Settings parse_env_file(std::string_view bytes, const std::string& file, const Lookup& lookup,
                        Budget& budget) {
  Settings settings;
  const Lookup visible = [&](const std::string& name) {
    auto value = lookup(name);
    if (!value && settings.contains(name)) value = settings[name].value;
    return value;
  };
  const std::string decoded = decode_text(bytes);
  std::string_view text = decoded;
  for (Place place{file, 1}; !text.empty();) {
    const auto start = text;
    const auto line = text.substr(0, text.find('\n'));
    const auto separator = line.find_first_of("=:");
    auto name = trimmed(line.substr(0, separator));
    if (name.starts_with("export ")) name = trimmed(name.substr(7));
    if (!name.empty() && !name.starts_with('#')) {
      const auto bare = separator == nowhere ? line.substr(line.size()) : line.substr(separator + 1);
      const auto written = trimmed(bare);
      std::optional<std::string> value;
      if (separator == nowhere) {
        value = lookup(std::string(name));
      } else if (written.starts_with('"') || written.starts_with('\'')) {
        text.remove_prefix(static_cast<std::size_t>(written.data() - start.data()));
        value = take_quoted(text);
        if (!value) throw error_at(place, "a quote is never closed", "close it");
        if (written[0] == '"') value = expand_compose(*value, visible, budget, place);
      } else {
        value = expand_compose(trimmed(bare.substr(0, bare.find(" #"))), visible, budget, place);
      }
      if (value) settings[std::string(name)] = {std::string(name), *value, place};
    }
    const auto end = text.find('\n');
    text.remove_prefix(end == nowhere ? text.size() : end + 1);
    place.line += static_cast<int>(std::ranges::count(start.substr(0, start.size() - text.size()), '\n'));
  }
  return settings;
}

std::string mark_placeholders(std::string_view value) {
  std::string out;
  while (!value.empty()) {
    std::size_t length = 0;
    const bool prefixed = value.starts_with("${") || value.starts_with("$(") || value.starts_with("_{");
    if (value[0] == unknown_begins) {
      const auto marked = value.substr(0, std::min(value.find(unknown_ends), value.size() - 1) + 1);
      out += marked;
      value.remove_prefix(marked.size());
      continue;
    }
    if (prefixed || value[0] == '{' || value[0] == '<') {
      const auto end = closing_bracket(value.substr(prefixed ? 1 : 0));
      if (end == nowhere) return out.append(value);
      length = end + (prefixed ? 2 : 1);
    } else if (value[0] == '$' || value[0] == '%') {
      const auto name = name_length(value.substr(1));
      if (name > 0 && value[0] == '$') length = name + 1;
      if (name > 0 && value[0] == '%' && value.substr(name + 1).starts_with('%')) length = name + 2;
    }
    out += length > 0 ? unknown_text(value.substr(0, length)) : std::string(1, value[0]);
    value.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

}  // namespace herald::lint

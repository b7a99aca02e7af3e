#include "base/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "base/error.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "base/yaml_tree.h"

namespace herald {
namespace {

using YamlKind = YamlNode::Kind;

void check_yaml_characters(std::string_view text, const YamlBuilder& builder) {
  // yaml-cpp scans a run of opening brackets to its end before it reports the first one.
  constexpr std::size_t max_open_brackets = 50'000;
  std::size_t brackets = 0;
  for (int line = 1; !text.empty();) {
    const auto code = take_utf8(text);
    if (!code) builder.refuse(line, "the text is not UTF-8", "save the file as UTF-8");
    if (*code == '\n') {
      ++line;
    } else if (*code < ' ' && *code != '\t') {
      builder.refuse(line,
                     fmt::format("control character U+{:04X} is not allowed", static_cast<unsigned>(*code)),
                     "remove it, or check that this is a text file");
    } else if (*code == '[' || *code == '{') {
      if (++brackets > max_open_brackets) builder.refuse_depth(line);
    } else if ((*code == ']' || *code == '}') && brackets > 0) {
      --brackets;
    }
  }
}

// yaml-cpp writes the escapes \_ and \N as single Latin-1 bytes.
std::string mend_escaped_bytes(std::string_view text) {
  std::string mended;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    append_utf8(mended, take_utf8(text).value_or(byte));
  }
  return mended;
}

class YamlEvents : public YAML::EventHandler {
 public:
  YamlEvents(YamlBuilder& builder, std::string_view text) : builder_(builder), text_(text) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray comma yaml-cpp reports empty documents for ever.
    if (mark.pos == std::exchange(document_start_, mark.pos)) {
      builder_.refuse(mark.line + 1, "unexpected text after a value", "remove the stray character");
    }
    // It also begins a document at any text that follows a finished one.
    const bool marked = mark.column == 0 && rest(mark).starts_with("---");
    if (std::exchange(started_, true) && !marked && !follows_end_marker(mark)) {
      builder_.refuse(mark.line + 1, "unexpected text after the end of a document",
                      "check the indentation, and separate documents with '---'");
    }
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    builder_.scalar(mark.line + 1, YamlKind::null, "", anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    builder_.alias(mark.line + 1, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool plain =
        tag == "?" || tag.ends_with(":int") || tag.ends_with(":float") || tag.ends_with(":bool");
    // Text pasted from a web page: these look like indentation and separators, but YAML takes them for
    // letters.
    if (tag == "?" && (value.starts_with("\xC2\xA0") || value.starts_with("-\xC2\xA0") ||
                       value.find(":\xC2\xA0") != std::string::npos)) {
      builder_.refuse(mark.line + 1, "a no-break space stands where YAML needs a space",
                      "replace it with an ordinary one");
    }
    const YamlKind kind = tag.ends_with(":null") ? YamlKind::null
                          : plain                ? YamlKind::plain
                                                 : YamlKind::quoted;
    builder_.scalar(mark.line + 1, kind, plain ? value : mend_escaped_bytes(value), anchor,
                    rest(mark).starts_with('|') || rest(mark).starts_with('>'));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    builder_.open(mark.line + 1, YamlKind::list, anchor);
  }
  void OnSequenceEnd() override { builder_.close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    builder_.open(mark.line + 1, YamlKind::map, anchor);
  }
  void OnMapEnd() override { builder_.close(); }

 private:
  std::string_view rest(const YAML::Mark& mark) const {
    return text_.substr(std::min(static_cast<std::size_t>(mark.pos), text_.size()));
  }
  bool follows_end_marker(const YAML::Mark& mark) const {
    const auto before = trimmed(text_.substr(0, static_cast<std::size_t>(mark.pos)));
    return before.ends_with("\n...") || rest(mark).starts_with("...");
  }

  YamlBuilder& builder_;
  std::string_view text_;
  int document_start_ = -1;
  bool started_ = false;
};

void parse_as_yaml(std::string text, YamlBuilder& builder) {
  // yaml-cpp lets a quote stay open if the last line is blank, but not across an end marker.
  const auto last = text.find_last_not_of(" \t");
  if (last != std::string::npos && text[last] == '\n') text.replace(last + 1, std::string::npos, "...\n");
  std::istringstream stream(text);
  YamlEvents events(builder, text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR || error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      builder.refuse(builder.last_line(), "a quote opened on or after this line is never closed", "close it");
    }
    const auto lines = split_at(text, '\n');
    const auto index = std::min(static_cast<std::size_t>(error.mark.line), lines.size() - 1);
    const std::string& line = lines[index];
    const char* remedy = "check the indentation, quotes and brackets on this line and the one before";
    if (line.find('\t') < line.find_first_not_of(" \t")) remedy = "indent with spaces, not tabs";
    if (line.starts_with("```")) remedy = "remove the Markdown fence";
    if ((lines[index > 0 ? index - 1 : 0] + line).find("\xC2\xA0") != std::string::npos)
      remedy = "replace the no-break spaces with ordinary ones";
    if (line.find("{{") != std::string::npos) remedy = "render the template first";
    builder.refuse(static_cast<int>(index) + 1, "not valid YAML: " + error.msg, remedy);
  }
}

// JSON has a parser of its own because yaml-cpp refuses surrogate pairs, and is many times slower.
class JsonEvents : public Json::json_sax_t {
 public:
  JsonEvents(YamlBuilder& builder, std::string_view text)
      : builder_(builder), text_(text), stream_(std::string(text)) {}
  void parse() { Json::sax_parse(stream_, this); }

  bool null() override { return scalar(YamlKind::null, ""); }
  bool boolean(bool value) override { return scalar(YamlKind::plain, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return scalar(YamlKind::plain, std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return scalar(YamlKind::plain, std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return scalar(YamlKind::plain, text);
  }
  bool string(string_t& text) override { return scalar(YamlKind::quoted, text); }
  bool key(string_t& text) override { return string(text); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(YamlKind::map); }
  bool start_array(std::size_t /*size*/) override { return open(YamlKind::list); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    builder_.close();
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  // The last character read is left out: after a number it is the parser's look-ahead.
  int line() {
    const auto read = static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n' ? 1 : 0;
    return line_;
  }
  bool scalar(YamlKind kind, std::string text) {
    builder_.scalar(line(), kind, std::move(text));
    return true;
  }
  bool open(YamlKind kind) {
    builder_.open(line(), kind);
    return true;
  }

  YamlBuilder& builder_;
  std::string_view text_;
  std::istringstream stream_;
  std::size_t counted_ = 0;
  int line_ = 1;
};

template <typename Number, typename... Base>
std::optional<Number> read_all_as(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<Json> yaml_number(std::string text) {
  std::erase(text, '_');
  const bool negative = text.starts_with('-');
  const std::string digits = lower_case(text.substr(negative || text.starts_with('+') ? 1 : 0));
  if (digits.find_first_of("0123456789.") != 0) return std::nullopt;
  const int prefixed = digits.starts_with("0x")   ? 16
                       : digits.starts_with("0o") ? 8
                       : digits.starts_with("0b") ? 2
                                                  : 0;
  const auto whole = prefixed != 0 ? read_all_as<std::uint64_t>(digits.substr(2), prefixed)
                                   : read_all_as<std::uint64_t>(digits, digits.starts_with('0') ? 8 : 10);
  if (whole && !negative) return Json(*whole);
  if (whole && *whole <= std::uint64_t{1} << 63U) return Json(static_cast<std::int64_t>(0 - *whole));
  const auto real = read_all_as<double>(digits);
  if (!real) return std::nullopt;
  const double value = negative ? -*real : *real;
  return *real < 1e15 && std::trunc(value) == value ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

}  // namespace

Json yaml_scalar(const std::string& text) {
  if (text.empty()) return nullptr;
  if (text.size() <= 5) {
    for (const char* word : {"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"}) {
      if (text == word) return true;
    }
    for (const char* word : {"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"}) {
      if (text == word) return false;
    }
    if (text == "~" || text == "null" || text == "Null" || text == "NULL") return nullptr;
  }
  if (std::string_view("0123456789+-.").find(text.front()) == std::string_view::npos) return text;
  return yaml_number(text).value_or(Json(text));
}

std::vector<YamlDocument> load_yaml(std::string_view bytes, std::string_view name) {
  if (bytes.size() > max_yaml_bytes) {
    throw Error(
        {std::string(name), fmt::format("larger than the limit of {} bytes", max_yaml_bytes), "split it"});
  }
  YamlBuilder builder(name);
  std::string text = decode_text(bytes);
  check_yaml_characters(text, builder);
  if (Json::accept(text)) {
    JsonEvents(builder, text).parse();
  } else {
    parse_as_yaml(std::move(text), builder);
  }
  return builder.documents();
}

}  // namespace herald

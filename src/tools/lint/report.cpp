#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "tools/lint/finding.h"

namespace herald::lint {
namespace {

const char* severity_name(Severity severity) { return severity == Severity::error ? "error" : "warning"; }

// Text from a file must not start a line of its own or steer the terminal, and odd spaces must show.
std::string visible(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto code = static_cast<unsigned>(take_utf8(text).value_or(replacement_character));
    if (code < ' ' || (code >= 0x7F && code <= 0xA0) || (code >= 0x2000 && code <= 0x200F) ||
        code == 0xFEFF) {
      shown += fmt::format("<U+{:04X}>", code);
    } else {
      append_utf8(shown, code);
    }
  }
  return shown;
}

std::string finding_message(const Finding& finding) {
  return visible(describe(Problem{finding.setting, finding.cause, finding.remedy}));
}

std::string github_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    escaped += special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", int{c});
  }
  return escaped;
}

}  // namespace

std::string text_report(const Findings& findings) {
  std::string text;
  for (const auto& finding : findings) {
    text += fmt::format("{}:{}: {}: {} [{}]\n", visible(finding.place.file), finding.place.line,
                        severity_name(finding.severity), finding_message(finding), finding.rule);
    if (!finding.corrected.empty()) text += fmt::format("  write: {}\n", visible(finding.corrected));
  }
  const auto errors = std::ranges::count(findings, Severity::error, &Finding::severity);
  const auto warnings = std::ssize(findings) - errors;
  return text + counted(errors, "error") + ", " + counted(warnings, "warning") + "\n";
}

std::string json_report(const Findings& findings) {
  Json report;
  Json& list = report["findings"] = Json::array();
  for (const auto& finding : findings) {
    Json& entry = list.emplace_back();
    entry["file"] = finding.place.file;
    entry["line"] = finding.place.line;
    entry["severity"] = severity_name(finding.severity);
    entry["rule"] = finding.rule;
    entry["setting"] = finding.setting;
    entry["cause"] = finding.cause;
    entry["remedy"] = finding.remedy;
    entry["corrected"] = finding.corrected;
  }
  return dump(report, 2) + '\n';
}

std::string github_report(const Findings& findings) {
  std::string text;
  for (const auto& finding : findings) {
    const auto write = finding.corrected.empty() ? "" : "\nwrite: " + visible(finding.corrected);
    text += fmt::format("::{} file={},line={},title={}::{}\n", severity_name(finding.severity),
                        github_escaped(finding.place.file, "%\r\n:,"), finding.place.line, finding.rule,
                        github_escaped(finding_message(finding) + write, "%\n"));
  }
  return text;
}

}  // namespace herald::lint

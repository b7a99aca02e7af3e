#pragma once

#include <gmock/gmock.h>

#include <map>

#include "base/strings.h"
#include "tools/lint/lint.h"

namespace herald::lint {

// A sound file, changed in a few places.
struct Case {
  const char* behaviour;
  std::vector<std::pair<std::string, std::string>> edits;  // every match is replaced; "" appends
  std::string want;
};

inline std::string edited(std::string text, const std::vector<std::pair<std::string, std::string>>& edits) {
  for (const auto& [from, to] : edits) {
    if (from.empty()) {
      text += to;
      continue;
    }
    EXPECT_THAT(text, testing::HasSubstr(from));
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

// "rule:line" for each error and "rule?" for each warning.
inline std::string verdict(const Result& result) {
  std::vector<std::string> words;
  for (const auto& finding : result.findings) {
    words.push_back(finding.rule +
                    (finding.severity == Severity::error ? ':' + std::to_string(finding.place.line) : "?"));
  }
  for (const auto& problem : result.unreadable) words.push_back(describe(problem));
  return joined(words, " ");
}

inline void expect_verdicts(const std::string& name, const std::string& sound, const std::vector<Case>& cases,
                            const Options& options = {}) {
  for (const auto& row : cases) {
    const auto result = lint({{name, edited(sound, row.edits)}}, options);
    EXPECT_EQ(verdict(result), row.want) << row.behaviour << '\n' << text_report(result.findings);
  }
}

}  // namespace herald::lint

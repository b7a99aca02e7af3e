#pragma once

#include <string>
#include <vector>

namespace herald::lint {

struct Place {
  std::string file;
  int line = 1;
};

enum class Severity { error, warning };

struct Finding {
  Place place;
  Severity severity = Severity::error;
  std::string rule;
  std::string setting;  // as the file names it
  std::string cause;
  std::string remedy;
  std::string corrected;  // text to write instead; empty when only the user can know it
};

using Findings = std::vector<Finding>;

std::string text_report(const Findings& findings);
std::string json_report(const Findings& findings);
// GitHub Actions workflow commands, one line each.
std::string github_report(const Findings& findings);

}  // namespace herald::lint

#include "base/error.h"

namespace herald {

std::string describe(const Problem& problem) {
  std::string text = problem.where.empty() ? problem.cause : problem.where + ": " + problem.cause;
  return problem.remedy.empty() ? text : text + "; " + problem.remedy;
}

std::string describe(const std::vector<Problem>& problems) {
  std::string text;
  for (const auto& problem : problems) {
    if (!text.empty()) text += '\n';
    text += describe(problem);
  }
  return text;
}

}  // namespace herald

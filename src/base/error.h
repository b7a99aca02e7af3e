#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace herald {

// Something that a user can mend.
struct Problem {
  std::string where;  // a field, a file and line, or an address
  std::string cause;
  std::string remedy;
  bool operator==(const Problem&) const = default;
};

// "where: cause; remedy", without the parts that are empty.
std::string describe(const Problem& problem);
// One problem per line.
std::string describe(const std::vector<Problem>& problems);

class Error : public std::runtime_error {
 public:
  explicit Error(Problem problem) : std::runtime_error(describe(problem)), problem_(std::move(problem)) {}
  const Problem& problem() const { return problem_; }

 private:
  Problem problem_;
};

}  // namespace herald

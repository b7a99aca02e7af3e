#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "listeners/spec.h"

// What the files behind validate() share. Each rule has a twin in the CRD or the chart's admission policy.
namespace herald::listeners {

// Gathers the problems of the fields below one path.
struct Verdict {
  std::string path;
  std::vector<Problem>& problems;

  void require(bool holds, std::string_view field, std::string_view cause, std::string_view remedy) const;
  Verdict below(std::string_view field) const;
};

inline constexpr std::string_view decimal_digits = "0123456789";

// Whether the text is not empty, and has only letters, digits and the given punctuation.
bool is_word(std::string_view text, std::string_view punctuation);

// Services are named after clusters and listeners.
void validate_name(const std::string& name, const Verdict& verdict);
void validate_setting_keys(const StringMap& settings, const Verdict& verdict);
void validate_listener(const Spec& spec, const Listener& listener, const Verdict& verdict);

}  // namespace herald::listeners

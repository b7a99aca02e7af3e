#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tools/lint/finding.h"

// Variables, as Compose and Kubernetes expand them.
namespace herald::lint {

struct Setting {
  std::string name;  // as written
  std::string value;
  Place place;
};
using Settings = std::map<std::string, Setting>;

// Text that is known only at run time stays in a value as it was written, between these two marks.
inline constexpr char unknown_begins = '\x01';
inline constexpr char unknown_ends = '\x02';
std::string unknown_text(std::string_view written);
bool has_unknown(std::string_view value);
std::string without_marks(std::string value);

// Bounds the text that variables and shared files can multiply.
class Budget {
 public:
  static constexpr std::size_t max_bytes = std::size_t{64} << 20U;
  // Throws Error when all is spent.
  void spend(std::size_t bytes, const Place& place);
  void spend(const Setting& copied) { spend(copied.name.size() + copied.value.size() + 128, copied.place); }

 private:
  std::size_t spent_ = 0;
};

using Lookup = std::function<std::optional<std::string>(const std::string& name)>;

inline constexpr int max_variable_depth = 32;

// $A, ${A}, ${A:-b}, ${A:+b}, ${A:?b} and $$. An unset variable without a default is unknown.
std::string expand_compose(std::string_view text, const Lookup& lookup, Budget& budget, const Place& place);
// $(A) and $$. An unset variable stays as written.
std::string expand_kubernetes(std::string_view text, const Lookup& lookup, Budget& budget,
                              const Place& place);

// Compose's .env format. Values may use `lookup` and earlier lines.
Settings parse_env_file(std::string_view bytes, const std::string& file, const Lookup& lookup,
                        Budget& budget);

// Marks as unknown what looks like a variable or a template's slot: ${A}, $(A), $A, _{A}, {{A}}, <A>, %A%.
std::string mark_placeholders(std::string_view value);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

}  // namespace herald::lint

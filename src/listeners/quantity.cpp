#include "listeners/quantity.h"

#include <cmath>
#include <cstdlib>
#include <string_view>

namespace herald::listeners {

double parse_quantity(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const std::string_view suffix = end;
  if (suffix == "m") return number / 1000;
  const auto power = suffix.empty() ? std::string_view::npos
                                    : std::string_view("KMGTPE").find(suffix == "k" ? 'K' : suffix.front());
  if (power == std::string_view::npos) return number;
  return number * std::pow(suffix.ends_with('i') ? 1024 : 1000, power + 1);
}

}  // namespace herald::listeners

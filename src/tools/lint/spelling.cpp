#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/strings.h"
#include "tools/lint/node.h"

namespace herald::lint {
namespace {

std::string letters_of(std::string_view key) {
  std::string letters = lower_case(key);
  std::erase_if(letters, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return letters;
}

bool within_edits(const std::string& a, const std::string& b, std::size_t limit) {
  if (a.size() > b.size() + limit || b.size() > a.size() + limit) return false;
  std::vector<std::size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = costs[0]++;
    std::size_t least = costs[0];
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const auto cost = std::min({costs[j] + 1, costs[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
      diagonal = costs[j];
      costs[j] = cost;
      least = std::min(least, cost);
    }
    if (least > limit) return false;
  }
  return costs.back() <= limit;
}

}  // namespace

std::optional<std::string> intended_key(const std::string& written) {
  if (listener_keys().contains(written)) return std::nullopt;
  static const auto candidates = [] {
    std::vector<std::pair<std::string, std::string>> all;
    for (const auto& key : listener_keys()) {
      if (key != "port" && key != "host.name") all.emplace_back(key, letters_of(key));
    }
    return all;
  }();
  std::string letters = letters_of(written);
  // A variable's prefix, left on by mistake.
  for (const std::string_view prefix : {"kafka", "cfg"}) {
    if (letters.starts_with(prefix)) letters.erase(0, prefix.size());
  }
  for (const auto& [key, wanted] : candidates) {
    // Short keys are close to too many others. advertised.host is close to advertised.port.
    const bool exact_only = wanted.size() < 9 || key == "advertised.port";
    if (within_edits(letters, wanted, exact_only ? 0 : 2)) return key;
  }
  return std::nullopt;
}

void check_spelling(Node& node, Findings& findings) {
  for (const auto& [key, setting] : node.settings) {
    if (const auto meant = intended_key(key)) {
      // If Kafka needs one of the other keys, its own rules say so.
      const bool decisive =
          contains(*meant, "listener") || (meant->starts_with("advertised") && !node.has(advertised_key));
      const bool harmless = !decisive || node.has(*meant) || node.scripted;
      node.refused = node.refused || !harmless;
      const auto name = node.prefix.empty() ? *meant : listeners::variable_of_setting(*meant, node.prefix);
      findings.push_back(
          {setting.place, harmless ? Severity::warning : Severity::error, "misspelled-key", setting.name,
           "Kafka has no such setting and ignores it",
           node.has(*meant) ? fmt::format("remove it: {} is set", name) : "rename it to " + name,
           without_marks(name + '=' + setting.value)});
    }
    const auto prefix = key.substr(0, key.find('.', std::string_view("listener.name.").size()));
    if (key.starts_with("listener.name.") && prefix != lower_case(prefix)) {
      // The value is left out, since such settings hold passwords.
      findings.push_back({setting.place, Severity::error, "misspelled-key", setting.name,
                          "Kafka ignores a listener's prefix unless it is in lower case", "rename it",
                          lower_case(prefix) + key.substr(prefix.size()) + "=..."});
    }
  }
}

}  // namespace herald::lint

#pragma once

#include <random>
#include <vector>

namespace herald {

// Seeded, and without the standard distributions, whose results differ between libraries.
class Dice {
 public:
  explicit Dice(int seed) : engine_(static_cast<unsigned>(seed)) {}

  int below(int limit) { return static_cast<int>(engine_() % static_cast<unsigned>(limit)); }
  bool percent(int chance) { return below(100) < chance; }
  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[engine_() % choices.size()];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace herald

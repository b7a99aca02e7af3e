#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <vector>

namespace herald::cli {

// Exit statuses, the same for every command.
inline constexpr int fine = 0;
inline constexpr int fault_found = 1;
inline constexpr int could_not_run = 2;

// A subcommand. Defining one at namespace scope adds it to `herald`.
struct Command {
  using Run = std::function<int()>;
  // Declares the options, and returns what to run once they are parsed.
  using Declare = Run (*)(CLI::App&);

  Command(const char* name, const char* summary, Declare declare)
      : name(name), summary(summary), declare(declare) {
    all().push_back(this);
  }

  static std::vector<const Command*>& all() {
    static std::vector<const Command*> commands;
    return commands;
  }

  const char* name;
  const char* summary;
  Declare declare;
};

}  // namespace herald::cli

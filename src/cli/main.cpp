#include <fmt/core.h>

#include <csignal>
#include <map>

#include "cli/command.h"

int main(int argc, char** argv) {
  using herald::cli::Command;
  // A peer that hangs up is an error on that socket, not a reason to die.
  std::signal(SIGPIPE, SIG_IGN);

  CLI::App app("Gives every Kafka broker the right listeners, and keeps them right.", "herald");
  app.set_version_flag("--version", HERALD_VERSION);
  app.require_subcommand(1);
  std::map<const CLI::App*, Command::Run> runs;
  for (const Command* command : Command::all()) {
    CLI::App* subcommand = app.add_subcommand(command->name, command->summary);
    runs[subcommand] = command->declare(*subcommand);
  }

  try {
    app.parse(argc, argv);
    return runs.at(app.get_subcommands().front())();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? herald::cli::fine : herald::cli::could_not_run;
  } catch (const std::exception& error) {
    fmt::print(stderr, "herald: {}\n", error.what());
    return herald::cli::could_not_run;
  }
}

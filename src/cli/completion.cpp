#include <fmt/format.h>

#include "base/strings.h"
#include "cli/command.h"

namespace herald::cli {
namespace {

// Where nothing matches, the shell offers file names.
constexpr const char* completion_script = R"(_herald() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case $COMP_CWORD,${{COMP_WORDS[1]}},${{COMP_WORDS[COMP_CWORD - 1]}},$word in
    1,*) words='{}' ;;
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _herald herald kubectl-herald
)";

// The values of an option that takes one of a set, which CLI11 describes as TEXT:{a,b}.
std::string choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const auto open = type.find('{');
  if (open == std::string::npos) return "";
  return fmt::format("{}", fmt::join(split_at(type.substr(open + 1, type.find('}') - open - 1), ','), " "));
}

std::string completion_cases(const CLI::App& command) {
  std::string cases;
  std::string positional;
  std::vector<std::string> flags;
  const auto add_case = [&](const std::string& pattern, const std::string& words) {
    if (!words.empty())
      cases += fmt::format("    *,{},{}) words='{}' ;;\n", command.get_name(), pattern, words);
  };
  for (const CLI::Option* option : command.get_options()) {
    const std::string choices = choices_of(*option);
    if (option->get_positional()) positional += choices;
    for (const auto& name : option->get_snames()) add_case("-" + name + ",*", choices);
    for (const auto& name : option->get_lnames()) add_case(flags.emplace_back("--" + name) + ",*", choices);
  }
  add_case("*,-*", fmt::format("{}", fmt::join(flags, " ")));
  add_case("*", positional);
  return cases;
}

Command::Run declare_completion(CLI::App& app) {
  const auto shell = std::make_shared<std::string>();
  app.add_option("shell", *shell, "Use it as: source <(herald completion bash)")
      ->check(CLI::IsMember({"bash", "zsh"}))
      ->required();
  return [shell, root = static_cast<const CLI::App*>(app.get_parent())] {
    std::string names = "--help --version";
    std::string cases;
    for (const CLI::App* command : root->get_subcommands({})) {
      names += " " + command->get_name();
      cases += completion_cases(*command);
    }
    if (*shell == "zsh") fmt::print("autoload -Uz bashcompinit && bashcompinit\n");
    fmt::print(completion_script, names, cases);
    return fine;
  };
}

const Command completion_command("completion", "Print a script that completes these commands in a shell",
                                 declare_completion);

}  // namespace
}  // namespace herald::cli

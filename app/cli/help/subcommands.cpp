#include "app/cli/help/subcommands.h"

#include "engine/base/arguments/help.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::cli {

int CommandGroup::run(Words words) const {
  std::vector<std::string> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Subcommand::name);
  if (words.empty()) refuse("the command is missing: {}. See '{} --help'", join(names, " or "), name);

  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    fmt::print("{}", introduction);
    for (const Subcommand& command : commands)
      fmt::print("  {:<36}{}\n", fmt::format("{} {} {}", name, command.name, command.arguments),
                 command.summary);
    fmt::print("\nEach command takes --help.\n");
  } else if (words[0] == "--manual") {
    for (const Subcommand& command : commands) {
      if (!command.is_group)
        fmt::print(".SS {}\n", to_roff(trim(fmt::format("{} {} {}", name, command.name, command.arguments))));
      command.run(words.first(1));
    }
  } else if (words[0] == "--complete" && words.size() <= 2) {
    print_offers(names, words.size() == 2 ? words[1] : "");
  } else if (words[0] == "--complete") {
    const auto command = std::ranges::find(commands, words[1], &Subcommand::name);
    std::vector<std::string> request(words.begin() + 1, words.end());
    request[0] = "--complete";
    if (command != commands.end()) return command->run(request);
  } else {
    const auto command = std::ranges::find(commands, words[0], &Subcommand::name);
    if (command == commands.end())
      refuse("unknown command {}; {}", in_quotes(words[0]), suggest(words[0], names));
    return command->run(words.subspan(1));
  }
  return kExitDone;
}

}  // namespace spikehelm::cli

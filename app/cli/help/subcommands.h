#pragma once

#include "engine/base/arguments/arguments.h"

namespace spikehelm::cli {

struct Subcommand {
  std::string name, arguments, summary;
  int (*run)(Words);  // takes the words after the name, and gives the exit status
};

// A command whose first word chooses among others, as in `spikehelm model export`.
struct CommandGroup {
  std::string name;          // "spikehelm model"
  std::string introduction;  // begins the --help
  std::vector<Subcommand> commands;

  // Runs the command that the first word names. It answers --help, --manual and --complete as a command does.
  int run(Words words) const;
};

}  // namespace spikehelm::cli

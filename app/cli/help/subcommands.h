#pragma once

#include "engine/base/arguments/arguments.h"

namespace spikehelm::cli {

struct Subcommand {
  std::string name, arguments, summary;
  int (*run)(Words);      // takes the words after the name, and gives the exit status
  bool is_group = false;  // it has commands of its own, which take its place in the manual page
};

// A command whose first word chooses among others, as in `spikehelm model export`.
struct CommandGroup {
  std::string name;          // "spikehelm model"
  std::string introduction;  // begins the --help
  std::vector<Subcommand> commands;

  // Runs the command that the first word names. It answers --help, --manual and --complete as a command does.
  int run(Words words) const;

  void print_manual_page() const;  // the whole page, in roff
};

}  // namespace spikehelm::cli

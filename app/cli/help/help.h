// The manual page and the shell's completions. Both are read off the commands' --help, so neither can drift.
#pragma once

#include "app/cli/arguments.h"

namespace spikehelm::cli {

struct Subcommand {
  std::string name, arguments, summary;
  int (*run)(Words);
};

// `spikehelm --manual`, in roff.
std::string manual_page(std::span<const Subcommand> commands);

// `spikehelm --complete WORDS`: what the last word, which may be empty, could become.
// kFileNames among them asks the shell to add the names of files.
std::vector<std::string> completions(std::span<const Subcommand> commands, Words words);
constexpr const char* kFileNames = ":files";

}  // namespace spikehelm::cli

// The steering commands, for --help, the manual page and shell completion.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace spikehelm {

struct VerbHelp {
  std::string usage, description;
};

std::vector<VerbHelp> steering_help();

// What may follow the words `earlier` of a command. A key's values are offered once `partial` has the key.
std::vector<std::string> complete_steering_command(std::span<const std::string> earlier,
                                                   const std::string& partial);

// The same for the verb in MS:COMMAND.
std::vector<std::string> complete_timed_command(std::span<const std::string> earlier,
                                                const std::string& partial);

}  // namespace spikehelm

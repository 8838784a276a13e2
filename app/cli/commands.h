// The commands of `spikehelm`. Each takes the words after its name and returns the exit status.
#pragma once

#include "app/cli/arguments.h"

namespace spikehelm::cli {

int run_command(Words words);

}  // namespace spikehelm::cli

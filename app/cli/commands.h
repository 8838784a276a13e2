// The commands of `spikehelm`. Each takes the words after its name and returns the exit status.
#pragma once

#include "engine/base/arguments/options.h"

namespace spikehelm::cli {

int run_command(Words words);
int estimate_command(Words words);
int plan_command(Words words);
int collective_command(Words words);
int ping_pong_command(Words words);
int topology_command(Words words);
int scaling_command(Words words);

}  // namespace spikehelm::cli

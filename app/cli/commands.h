// The commands of `spikehelm`. Each takes the words after its name and returns the exit status.
#pragma once

#include "app/cli/arguments.h"

namespace spikehelm::cli {

int run_command(Words words);
int estimate_command(Words words);
int plan_command(Words words);
int collective_command(Words words);
int ping_pong_command(Words words);
int topology_command(Words words);
int scaling_command(Words words);
int model_command(Words words);
int export_command(Words words);
int compare_command(Words words);
int recover_command(Words words);

}  // namespace spikehelm::cli

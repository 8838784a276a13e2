// The commands of `spikehelm`. Each takes the words after its name and returns the exit status.
#pragma once

#include "engine/base/arguments/options.h"

namespace spikehelm::cli {

int run_command(Words words);
int export_command(Words words);
int compare_command(Words words);
int recover_command(Words words);
int estimate_command(Words words);
int plan_command(Words words);
int collective_command(Words words);
int crossover_command(Words words);
int rounds_command(Words words);
int check_command(Words words);
int ping_pong_command(Words words);
int topology_command(Words words);
int scaling_command(Words words);
int doctor_command(Words words);

// `spikehelm --self-check`: prints what CUDA and the driver say, as lines of key=value.
void report_gpus();

// `spikehelm --hold-gpus`: keeps the driver open until standard input ends. Unless the machine is in
// persistence mode, the driver otherwise starts its GPUs afresh for each process, which takes seconds.
void hold_gpus();

}  // namespace spikehelm::cli

// `spikehelm doctor`. Whatever could hang or crash is tried in another process, under a time limit.
#pragma once

#include "engine/base/arguments/options.h"

namespace spikehelm::cli {

int doctor_command(Words words);

// `spikehelm --self-check`: prints what CUDA and the driver say, as lines of key=value.
void report_gpus();

// `spikehelm --hold-gpus`: keeps the driver open until standard input ends. Unless the machine is in
// persistence mode, the driver otherwise starts its GPUs afresh for each process, which takes seconds.
void hold_gpus();

}  // namespace spikehelm::cli

#pragma once

#include "engine/output/run/options.h"

namespace spikehelm {

// Joins the MPI job that this process is part of, runs the model and returns the exit status.
int run_rank(const RunOptions& options);

}  // namespace spikehelm

#pragma once

#include "engine/output/run/options.h"

namespace spikehelm {

// Builds, in this process and with no MPI, the share of the rank that would have the most synapses in a job
// of options.ranks. Prints what it measured. Throws InputError.
void dry_run(const RunOptions& options, bool as_json);

}  // namespace spikehelm

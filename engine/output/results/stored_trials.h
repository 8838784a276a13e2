#pragma once

#include "engine/output/results/stored_run.h"
#include "engine/protocol/trial_sets.h"

namespace spikehelm::results {

// The trials of a run folder, from its report. An unfinished run has none, so its trials are worked out from
// commands.log, and may lie beyond its end. Throws InputError.
TrialSets read_trials(const StoredRun& run);

}  // namespace spikehelm::results

#pragma once

#include "engine/simulation/simulation.h"

namespace spikehelm {

// What a simulation that was just restored has kept of its commands: those that are pending, the trials to
// come and the edits in force. There is no note for a kind of which it has none.
std::vector<std::string> resume_notes(const SavedRun& saved, const Simulation& simulation);

}  // namespace spikehelm

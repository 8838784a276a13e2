// The state variables that probes can read.
#pragma once

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

// False for spike sources, and for neurons that only repeat spikes. Neither takes a current or a probe.
bool hasState(const PopulationInfo& population);

// In the order of ProbedNeuron::variable. A recording that names none has the membrane potential alone.
std::vector<VariableInfo> variablesOf(const RunInfo& run, uint32_t population);
VariableInfo variableOf(const RunInfo& run, ProbedNeuron probe);

}  // namespace spikehelm::ui

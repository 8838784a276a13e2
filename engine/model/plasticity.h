// A projection's synapse, read through the schema of its model.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

// The longest time constant of a source's trace. Its horizon then fits in 30 bits.
constexpr double kLongestTraceSteps = 1e7;

// The given values, or else the defaults.
dynamics::SynapseParameters synapse_parameters(const Projection& projection);

// The weights that its synapses may start with.
Range allowed_weights(const Projection& projection);

// The weights that a plastic projection starts with, and those that it can reach. Where the model sets no
// bound, it is kWeightHeadroom times the largest start, or times 1 if that is more. The integer sums can hold
// no weight beyond it, so one that gets there has run away, and ends the run.
constexpr double kWeightHeadroom = 1 << 16;
Range starting_weights(const Projection& projection);
Range reachable_weights(const Projection& projection);

bool has_plastic_synapses(const Model& model);

}  // namespace spikehelm

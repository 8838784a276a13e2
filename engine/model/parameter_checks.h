// The checks of a population's parameters that go beyond the range of each.
#pragma once

#include "engine/model/checks.h"

namespace spikehelm {

// Refuses a flag that is neither 0 nor 1, and any neuron that NeuronModel::check would refuse. Every list
// must have a value for each neuron.
void check_parameters_together(const Checker& check, const Population& population);

}  // namespace spikehelm

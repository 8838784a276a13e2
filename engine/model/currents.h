// The currents of a model: constant, in steps, a sine, or noise.
#pragma once

#include "engine/model/checks.h"

namespace spikehelm {

bool is_constant(const Current& current);

// All but its list of neurons.
void check_current(const Checker& check, const Current& current, double dt_ms);

// The steps for which a neuron keeps each draw of the noise.
uint64_t noise_steps(const Current& current, double dt_ms);

// The values at which it may stay long enough for a neuron to settle, without its noise.
std::vector<double> levels_of(const Current& current);

}  // namespace spikehelm

// The rate of a Poisson drive over time.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

constexpr uint64_t kLastStep = ~uint64_t{0};

// The rate of the spikes that a drive sends in each of the steps from `first` to `last`.
struct SteadyRate {
  double hz = 0;
  uint64_t first = 0, last = 0;
};

// The rate in `step`, and the steps from there on in which it is sure to stay.
SteadyRate rate_from(const PoissonDrive& drive, uint64_t step, double dt_ms);

// The lowest and the highest rate that it can have, in Hz.
Range rate_range(const PoissonDrive& drive);

void scale_rates(PoissonDrive& drive, double factor);

}  // namespace spikehelm

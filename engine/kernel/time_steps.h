// Puts times on the grid of steps, as NEST does.
#pragma once

#include <cstdint>

namespace spikehelm {

// The time is rounded to 0.001 ms and then up to the grid. Where the step is no multiple of 0.001 ms, a
// thousandth of the step takes that place.
uint64_t to_steps(double ms, double dt_ms);

// A delay is rounded to the nearest step instead.
uint64_t nearest_steps(double ms, double dt_ms);

}  // namespace spikehelm

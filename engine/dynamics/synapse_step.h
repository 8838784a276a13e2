// What one event does to a plastic synapse, for any synapse model and lane type.
//
// The source has fired in step t, and before that in step t0. NEST counts the whole delay d as dendritic, so
// a spike of the target in step s meets them at s + d. The event then does this, in order:
//   1. Each spike of the target with t0 < s + d <= t potentiates the weight, oldest first, with the source's
//      trace as it had decayed by s + d.
//   2. The weight is depressed with the target's trace at t - d. A spike in that very step is left out.
//   3. `arrive` updates the source's variables, and gives the share of the weight that is transmitted.
// A model that does not learn has only the third part.
#pragma once

#include "engine/dynamics/synapse_model.h"
#include "engine/kernel/lane_math.h"

namespace spikehelm::dynamics {

// After this many time constants a trace is exactly zero, so older spikes can be forgotten.
constexpr float kTraceHorizon = 40;

// A trace after so many time constants.
template <class Real>
SPIKEHELM_KERNEL Real decayed(Real trace, Real time_constants) {
  return time_constants < kTraceHorizon ? trace * kernel::lane_exp2(time_constants * -1.44269504F) : Real{};
}

// The same after so many steps.
SPIKEHELM_KERNEL float decayed(float trace, int64_t steps, float rate_per_step) {
  return decayed(trace, static_cast<float>(steps) * rate_per_step);
}

// A trace just after a spike, from its value just after the spike before.
SPIKEHELM_KERNEL float raised(float trace, int64_t steps, float rate_per_step) {
  return decayed(trace, steps, rate_per_step) + 1;
}

// The step of a source's last spike, until it has had one.
constexpr int64_t kNoSpikeYet = -1;

// The time between a source's last spike and this one, which starts at 0 for the first.
struct Interval {
  int64_t steps = 0;
  bool first = false;
};

constexpr Interval interval_between(int64_t last, int64_t step) {
  return last == kNoSpikeYet ? Interval{step, true} : Interval{step - last, false};
}

}  // namespace spikehelm::dynamics

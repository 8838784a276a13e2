// Measures a run's speed, and the speed-up that a move gave.
#pragma once

#include <cmath>

#include "engine/balance/cost_model.h"
#include "engine/balance/explanation.h"

namespace spikehelm {

// What a stretch of a run took, and what it had to do.
struct Pace {
  SpanLoad load;
  std::vector<double> events;  // by tile

  // Earlier frames keep `kept` of their weight.
  void add(const RunInfo& run, const Frame& frame, double kept = 1);
};

struct Speedup {
  double factor = NAN;
  std::string obstacle;  // why there is no factor
};

// The wall time per unit of counted work before a move, divided by that after it. The cost of an event
// changes with the activity, so there is a factor only if each rank of `placement` would have had about the
// same work in both stretches. `updates` are by tile, for each ms.
Speedup measure_speedup(const Pace& before, const Pace& after, const Placement& placement,
                        std::span<const double> updates, CountWeights weights);

}  // namespace spikehelm

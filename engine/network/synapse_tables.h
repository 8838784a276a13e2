// The weights and delays that a projection's synapses can have, as the integers that the engine adds up.
#pragma once

#include <vector>

#include "engine/model/model.h"

namespace spikehelm {

struct WeightTable {
  std::vector<int32_t> values;  // by weight code, ascending; for a wide projection, its curve
  uint32_t negative = 0;        // how many of them are below zero

  bool constant() const { return values.front() == values.back(); }
};

struct DelayTable {
  std::vector<uint32_t> steps;  // by delay code, ascending; one entry if constant

  uint32_t mask() const { return static_cast<uint32_t>(steps.size()) - 1; }
  uint32_t spread() const { return steps[steps.size() * 19 / 20] - steps[steps.size() / 20] + 1; }
};

// The steps from a spike to the update that reads it. `lag` is the input_lag of the target's model.
uint32_t delay_steps(double delay_ms, double dt_ms, uint32_t lag);

// A weight as delivery carries it: an integer, or a wide weight (see kernel/wide_weight.h).
int32_t encode_weight(double weight, double unit, bool wide);

WeightTable make_weight_table(const Projection& projection, double unit, bool wide);
DelayTable make_delay_table(const SynapseValue& delay_ms, double dt_ms, uint32_t lag);

}  // namespace spikehelm

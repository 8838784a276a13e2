// What a synaptic event costs, in the time of one from a long static row. These are from profiles on a CPU.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

inline double relative_event_cost(const Projection& projection) {
  return projection.synapse->learns ? 5 : projection.synapse->plastic() ? 1.5 : 1;
}

// For finding a plastic row and updating its variables.
constexpr double kPlasticRowCost = 100;

}  // namespace spikehelm

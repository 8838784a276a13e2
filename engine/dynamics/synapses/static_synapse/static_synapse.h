// NEST's static_synapse: a weight and a delay that never change.
#pragma once

#include "engine/dynamics/synapse_model.h"

namespace spikehelm::dynamics {

struct StaticSynapse {
  static constexpr SynapseModel kModel{.name = "static_synapse", .alias = "static_synapse_hpc"};
};

}  // namespace spikehelm::dynamics

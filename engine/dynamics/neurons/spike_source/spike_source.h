// Input, and not a simulated neuron: it has no state, and emits the spikes that its population lists.
#pragma once

#include "engine/dynamics/neuron_model.h"

namespace spikehelm::dynamics {

struct SpikeSource {
  static constexpr NeuronModel kModel{.name = "spike_source"};
};

}  // namespace spikehelm::dynamics

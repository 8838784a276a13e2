#pragma once

#include <cstdint>
#include <vector>

namespace spikehelm {

// A spike of a tile's neuron that a synapse may still have to pair with.
struct TargetSpike {
  int64_t step = 0;
  float trace = 0;  // of that neuron's spikes, just after this one
  uint32_t neuron = 0;

  bool operator==(const TargetSpike&) const = default;
};

// All that changes in the synapses of one plastic projection into one tile. The rest is drawn again wherever
// the tile goes. A spike has touched none of it until its event has fallen due.
struct PlasticState {
  uint32_t projection = 0;
  std::vector<float> weights;       // by synapse; empty if the model does not learn
  std::vector<int64_t> last_steps;  // by row, of the source's last spike
  std::vector<float> variables;     // by row, and then as the model lists them
  std::vector<TargetSpike> spikes;  // in order of step and then neuron

  bool operator==(const PlasticState&) const = default;
};

// One for each of the population's plastic_incoming.
using PlasticStates = std::vector<PlasticState>;

}  // namespace spikehelm

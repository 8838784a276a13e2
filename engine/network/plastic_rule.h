// The parts of a PlasticBlock that a GPU's kernels read too.
#pragma once

#include "engine/dynamics/synapse_model.h"
#include "engine/kernel/lanes.h"

namespace spikehelm {

// What the events of a plastic projection need to know of it, with the network's present edits.
struct PlasticRule {
  uint32_t model = 0;  // its place in the registry
  dynamics::SynapseCoefficients coefficients;
  uint32_t variables = 0, input_lag = 0;
  bool learns = false, counts_spikes = false;
  float gain = 0;     // turns a weight into units of the target's wide sums
  float largest = 0;  // a weight of greater magnitude has run away
  bool has_negative_weights = false;

  // What an event adds to the target's wide sum. `share` is what the model's `arrive` gave.
  SPIKEHELM_KERNEL int64_t transmitted(float weight, float share) const {
    return static_cast<int64_t>(counts_spikes ? gain : weight * (share * gain));
  }
};

// The synapses of one source that have one delay. They run up to the next row's first.
struct PlasticRow {
  uint32_t source = 0;
  uint32_t delay = 0;  // with the target's input_lag
  uint32_t first = 0;
};

}  // namespace spikehelm

// How much a population's spikes depend on small errors, judged from its parameters alone.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

// Each figure is that of the most sensitive neuron.
struct Sensitivity {
  Sensitivity(const Population& population, double dt_ms);

  // The peak potential that a weight of 1 gives, as a share of the distance to threshold.
  double effect_of(double weight) const {
    return weight * (weight < 0 ? -inhibitory_mv : excitatory_mv) / distance_mv;
  }

  double noise_mv = 0;     // the standard deviation that its Poisson drive gives the potential
  bool noisy = false;      // whether that hides the errors of single precision
  double distance_mv = 0;  // to the threshold, from the nearest potential at which a neuron stays or starts
  double excitatory_mv = 1, inhibitory_mv = 1;
  double memory_steps = 0;        // the longest time constant
  bool loses_increments = false;  // in single precision
};

}  // namespace spikehelm

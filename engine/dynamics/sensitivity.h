// How much a population's spikes depend on small errors. network/precision.cpp chooses its numbers by this.
#pragma once

#include <cstdint>

#include "engine/dynamics/schema.h"

namespace spikehelm::dynamics {

// Each figure is that of the most sensitive neuron. The defaults are cautious: they give double precision,
// and weights that are rounded no more than a float is.
struct Sensitivity {
  // The peak potential that a weight gives, as a share of the distance to threshold.
  double effect_of(double weight) const {
    return weight * (weight < 0 ? -inhibitory_mv : excitatory_mv) / distance_mv;
  }

  bool loses_increments = true;  // in single precision
  double distance_mv = 1;  // to the threshold, from the nearest potential at which a neuron stays or starts
  double excitatory_mv = 1, inhibitory_mv = 1;  // the peak potential that a weight of 1 gives
  double memory_steps = 0;                      // the longest time constant
  double noise_mv = 0;  // the standard deviation that its Poisson drive gives the potential
  bool noisy = false;   // whether that hides the errors of single precision
};

// The values that a parameter can have in a population, before any is drawn.
struct PossibleValues {
  Range all;
  std::span<const double> listed;  // by neuron, if the model lists them

  Range operator[](uint32_t neuron) const {
    return listed.empty() ? all : Range{listed[neuron], listed[neuron]};
  }
};

// What a neuron model may use to judge a population.
struct PopulationSummary {
  struct Drive {
    double rate_hz = 0, weight = 0;
  };

  uint32_t size = 0;
  double dt_ms = 0;
  ByParameter<PossibleValues> parameters;
  std::vector<Drive> poisson;
  std::vector<double> step_currents_pa;
  bool random_input = false;  // noise or drawn synapses, with which no other simulator gives the same spikes
};

}  // namespace spikehelm::dynamics

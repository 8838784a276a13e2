// How a current of the model changes from step to step.
#pragma once

#include "engine/network/stimuli.h"

namespace spikehelm {

struct CurrentShape {
  // Each value holds from its step on.
  std::vector<Step> steps;
  std::vector<double> values_pa;

  // Of a sine. Its phase counts from time 0, and that of a stimulus from its start.
  double turns_per_step = 0, phase_turns = 0, offset_pa = 0;

  // Of noise, which each neuron draws anew after so many steps.
  float std_pa = 0;
  Step noise_steps = 0;
  uint64_t noise_key = 0;

  bool is_noise() const { return noise_steps > 0; }

  // Without the noise.
  double at(double amplitude_pa, Step step) const;
};

// For one of a population's currents. Null if it is constant.
std::shared_ptr<const CurrentShape> make_current_shape(const Network& network, uint32_t population,
                                                       size_t current);

// What that current gives its neurons on average in steps first to last, with its noise.
std::vector<double> mean_current(const Network& network, uint32_t population, size_t current, Step first,
                                 Step last);

}  // namespace spikehelm

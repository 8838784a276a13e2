// One step of one tile's neurons, as a back end hands it to the kernel in neuron_step.h.
#pragma once

#include <cstdint>

namespace spikehelm::dynamics {

constexpr uint32_t kMaxChannels = 2;  // of a neuron that sums its input by sign
constexpr uint32_t kMaxPorts = 12;

// The state is rows of `stride` floats. In double precision as many rows follow with the low parts, as they
// do after the coefficients.
struct NeuronTask {
  uint32_t model = 0;  // its place in the registry
  uint32_t channels = 1;
  bool per_neuron = false;  // whether each coefficient is a row or one number
  const float* coefficients = nullptr;
  uint32_t neurons = 0, stride = 0;
  double dt_ms = 0;
  float* state = nullptr;
  int32_t* sums = nullptr;                // a row for each channel; read, then cleared
  float unit = 0;                         // the weight of a sum of 1
  const float* noise[kMaxChannels] = {};  // Poisson input, if any
  const float* current = nullptr;         // step currents and stimuli, if any
  uint16_t* fired = nullptr;              // receives the indices of the neurons that spike

  // In place of `noise` if the channels are receptor ports: a row for each, this many floats apart.
  const float* port_noise = nullptr;
  uint32_t port_noise_stride = 0;
  float most_repeats = 1;  // the spikes that a parrot may emit in the step

  bool doubles = false;                    // the rest is for double precision alone
  const double* double_current = nullptr;  // in place of `current`
  int64_t* wide_sums = nullptr;            // like `sums`, if there are wide weights
  double wide_unit = 0;
};

}  // namespace spikehelm::dynamics

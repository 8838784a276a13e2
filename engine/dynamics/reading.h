// What a probe reads of one neuron in each step, on any back end.
#pragma once

#include "engine/dynamics/neuron_task.h"
#include "engine/kernel/lanes.h"

namespace spikehelm::dynamics {

struct Reading {
  enum Kind : uint16_t {
    kStateAfter,   // a row of the state at the end of the step
    kStateBefore,  // the same at its start
    kInput,        // the weights that the step is about to take from a channel
    kPortInput,    // the same for a receptor port
  };

  uint32_t index = 0;  // of the neuron within its tile
  uint16_t row = 0;    // or channel
  Kind kind = kStateAfter;

  constexpr bool is_before_step() const { return kind != kStateAfter; }

  // `neuron` is the neuron's place in the task. A number in double precision gives its high part.
  SPIKEHELM_PORTABLE float take(const NeuronTask& task, uint32_t neuron) const {
    const size_t place = size_t{row} * task.stride + neuron;
    if (kind == kStateAfter || kind == kStateBefore) return task.state[place];
    float input = static_cast<float>(task.sums[place]) * task.unit;
    if (task.wide_sums != nullptr)
      input += static_cast<float>(static_cast<double>(task.wide_sums[place]) * task.wide_unit);
    if (kind == kPortInput)
      return task.port_noise == nullptr
                 ? input
                 : input + task.port_noise[size_t{row} * task.port_noise_stride + neuron];
    const float* noise = row == 0 ? task.noise[0] : task.noise[1];
    return noise == nullptr ? input : input + noise[neuron];
  }
};

}  // namespace spikehelm::dynamics

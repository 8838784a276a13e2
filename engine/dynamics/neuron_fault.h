// How a neuron's `step` says that it cannot go on. The run then ends with a message.
#pragma once

#include "engine/kernel/lanes.h"

namespace spikehelm::dynamics {

enum class FaultCause : uint32_t { none, runaway, fired_twice, too_stiff, too_many_spikes };

// A fault takes the place of a spike in NeuronTask::fired, with its cause above the neuron's index.
constexpr uint32_t kFaultShift = 12;

// A neuron may have one spike or one fault in a step. `step` must leave it with a finite state.
template <class Neurons, class Mask>
SPIKEHELM_KERNEL void report_fault(const Neurons& n, Mask failing, FaultCause cause) {
  for (uint32_t lanes = Neurons::Lanes::bits(failing); lanes != 0; lanes &= lanes - 1) {
    const size_t neuron = n.first + kernel::lowest_bit(lanes);
    if (neuron < n.task.neurons)
      n.task.fired[n.fired++] = static_cast<uint16_t>(neuron | static_cast<uint32_t>(cause) << kFaultShift);
  }
}

}  // namespace spikehelm::dynamics

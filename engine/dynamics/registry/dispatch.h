// Finds the step of a task's neuron model. It is inlined, as a GPU kernel should call nothing through a
// pointer.
#pragma once

#include "engine/dynamics/neuron_step.h"
#include "engine/dynamics/registry/models.h"

namespace spikehelm::dynamics {

template <class Model>
constexpr bool kSimulated = Model::kModel.simulated();

template <class Precision, uint32_t kPlace = 0>
SPIKEHELM_KERNEL uint32_t step_neurons_in(const NeuronTask& task) {
  if constexpr (kPlace < std::tuple_size_v<NeuronTypes>) {
    using Model = std::tuple_element_t<kPlace, NeuronTypes>;
    if constexpr (kSimulated<Model>) {
      if (task.model == kPlace) return step_tile<Model, Precision>(task);
    }
    return step_neurons_in<Precision, kPlace + 1>(task);
  } else {
    return 0;
  }
}

// Returns the number of neurons that fired.
template <class Lanes>
uint32_t step_neurons(const NeuronTask& task) {
  return task.doubles ? step_neurons_in<kernel::DoublePrecision<Lanes>>(task)
                      : step_neurons_in<kernel::SinglePrecision<Lanes>>(task);
}

}  // namespace spikehelm::dynamics

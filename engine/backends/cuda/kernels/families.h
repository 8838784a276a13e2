// Which kernel updates which neurons. A kernel has the registers of its most demanding model, and so fewer
// threads at once for all of them. The current-based neurons and the spike source therefore share one, and
// each later model of the registry has its own.
#pragma once

#include "engine/dynamics/registry/dispatch.h"

namespace spikehelm::cuda {

constexpr uint32_t kFirstFamily = 0, kModelsOfFirstFamily = 4;
constexpr uint32_t kFamilies = std::tuple_size_v<dynamics::NeuronTypes> - kModelsOfFirstFamily + 1;

constexpr uint32_t family_of(uint32_t model) {
  return model < kModelsOfFirstFamily ? kFirstFamily : model - kModelsOfFirstFamily + 1;
}

// What only some neurons need is left out of the other families' kernels.
template <uint32_t kFamily>
using LastModelOf = std::tuple_element_t<kFamily + kModelsOfFirstFamily - 1, dynamics::NeuronTypes>;
template <uint32_t kFamily>
constexpr bool kHasPorts = LastModelOf<kFamily>::kModel.first_receptor.has_value();
template <uint32_t kFamily>
constexpr bool kRepeatsSpikes = LastModelOf<kFamily>::kModel.counts_spikes;

// dynamics::step_neurons_in(), with the code of one family alone.
template <uint32_t kFamily, class Precision, uint32_t kPlace = 0>
SPIKEHELM_KERNEL uint32_t step_family(const dynamics::NeuronTask& task) {
  if constexpr (kPlace < std::tuple_size_v<dynamics::NeuronTypes>) {
    using Model = std::tuple_element_t<kPlace, dynamics::NeuronTypes>;
    if constexpr (family_of(kPlace) == kFamily && dynamics::kSimulated<Model>) {
      if (task.model == kPlace) return dynamics::step_tile<Model, Precision>(task);
    }
    return step_family<kFamily, Precision, kPlace + 1>(task);
  } else {
    return 0;
  }
}

}  // namespace spikehelm::cuda

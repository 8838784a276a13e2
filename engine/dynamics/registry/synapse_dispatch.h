// Finds the functions of a plastic synapse model. They are inlined, as a GPU kernel should call nothing
// through a pointer.
#pragma once

#include "engine/dynamics/registry/models.h"
#include "engine/dynamics/synapse_step.h"

namespace spikehelm::dynamics {

template <class Model>
constexpr bool kPlastic = Model::kModel.plastic();
template <class Model>
constexpr bool kLearns = Model::kModel.learns;

// Calls use(Model{}) for the plastic model at this place in the registry.
template <uint32_t kPlace = 0, class Use>
SPIKEHELM_KERNEL void with_plastic_model(uint32_t place, const Use& use) {
  if constexpr (kPlace < std::tuple_size_v<SynapseTypes>) {
    using Model = std::tuple_element_t<kPlace, SynapseTypes>;
    if constexpr (kPlastic<Model>) {
      if (place == kPlace) return use(Model{});
    }
    with_plastic_model<kPlace + 1>(place, use);
  }
}

}  // namespace spikehelm::dynamics

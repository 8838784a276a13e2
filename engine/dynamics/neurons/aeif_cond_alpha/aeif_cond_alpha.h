// NEST's aeif_cond_alpha: the adaptive exponential neuron, with conductances that follow alpha functions.
#pragma once

#include "engine/dynamics/neurons/conductance_step.h"

namespace spikehelm::dynamics {

struct AeifCondAlpha {
  using Kind = conductance::Kind</*kIsAdaptive=*/true, /*kIsAlpha=*/true>;
  static constexpr auto kParameters =
      conductance::joined(conductance::kAdaptiveParameters, conductance::kSlopeParameters);
  static constexpr auto kVariables =
      conductance::joined(conductance::kAlphaVariables, conductance::kAdaptationVariables);
  static constexpr NeuronModel kModel =
      conductance::describe<Kind>("aeif_cond_alpha", kParameters, kVariables);

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    conductance::step<Kind>(n);
  }
};

}  // namespace spikehelm::dynamics

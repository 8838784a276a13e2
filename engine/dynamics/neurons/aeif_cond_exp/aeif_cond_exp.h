// NEST's aeif_cond_exp: the adaptive exponential neuron, with conductances that jump and decay exponentially.
#pragma once

#include "engine/dynamics/neurons/conductance_step.h"

namespace spikehelm::dynamics {

struct AeifCondExp {
  using Kind = conductance::Kind</*kIsAdaptive=*/true, /*kIsAlpha=*/false>;
  static constexpr auto kParameters = conductance::kAdaptiveParameters;
  static constexpr auto kVariables =
      conductance::joined(conductance::kExponentialVariables, conductance::kAdaptationVariables);
  static constexpr NeuronModel kModel = conductance::describe<Kind>("aeif_cond_exp", kParameters, kVariables);

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    conductance::step<Kind>(n);
  }
};

}  // namespace spikehelm::dynamics

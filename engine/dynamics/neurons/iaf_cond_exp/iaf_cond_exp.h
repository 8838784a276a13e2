// NEST's iaf_cond_exp: a leaky integrator whose conductances jump and decay exponentially.
#pragma once

#include "engine/dynamics/neurons/conductance_step.h"

namespace spikehelm::dynamics {

struct IafCondExp {
  using Kind = conductance::Kind</*kIsAdaptive=*/false, /*kIsAlpha=*/false>;
  static constexpr auto kParameters = conductance::kLeakyParameters;
  static constexpr auto kVariables = conductance::kExponentialVariables;
  static constexpr NeuronModel kModel = conductance::describe<Kind>("iaf_cond_exp", kParameters, kVariables);

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    conductance::step<Kind>(n);
  }
};

}  // namespace spikehelm::dynamics

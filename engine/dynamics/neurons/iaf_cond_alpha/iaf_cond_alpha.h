// NEST's iaf_cond_alpha: a leaky integrator whose conductances rise and fall as alpha functions.
#pragma once

#include "engine/dynamics/neurons/conductance_step.h"

namespace spikehelm::dynamics {

struct IafCondAlpha {
  using Kind = conductance::Kind</*kIsAdaptive=*/false, /*kIsAlpha=*/true>;
  static constexpr auto kParameters =
      conductance::joined(conductance::kLeakyParameters, conductance::kSlopeParameters);
  static constexpr auto kVariables = conductance::kAlphaVariables;
  static constexpr NeuronModel kModel =
      conductance::describe<Kind>("iaf_cond_alpha", kParameters, kVariables);

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    conductance::step<Kind>(n);
  }
};

}  // namespace spikehelm::dynamics

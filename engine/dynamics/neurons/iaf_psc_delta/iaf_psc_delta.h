// NEST's iaf_psc_delta: a leaky integrator whose potential jumps by each weight.
#pragma once

#include "engine/dynamics/neurons/leaky.h"

namespace spikehelm::dynamics {

struct IafPscDelta {
  static constexpr auto kParameters = leaky::parameters(Role::ignored);

  static Sensitivity sensitivity(const PopulationSummary& cells) { return leaky::sensitivity(cells, 0); }

  static constexpr NeuronModel kModel{.name = "iaf_psc_delta",
                                      .parameters = kParameters,
                                      .variables = leaky::kVariables,
                                      .weight_unit = "mV",
                                      .input_lag = 0,
                                      .coefficients = leaky::kMembraneCoefficients,
                                      .prepare = leaky::prepare_membrane,
                                      .sensitivity = sensitivity};

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    const auto potential = n.get(leaky::kPotential);
    const auto change = leaky::passive_change(n, potential);
    leaky::integrate_and_fire(n, potential, change + n.take_input(0));
  }
};

}  // namespace spikehelm::dynamics

// NEST's stdp_pl_synapse_hom: spike-timing dependent plasticity with a power law and no upper bound (Morrison
// et al. 2007). A pair of spikes adds lambda w^mu K+ to the weight, or takes alpha lambda w K- away.
#pragma once

#include "engine/dynamics/synapse_step.h"

namespace spikehelm::dynamics {

struct StdpPlSynapseHom {
  static constexpr Parameter kParameters[] = {
      {"tau_plus", "ms", 20, kPositive}, {"lambda", "", 0.1, kNotNegative}, {"alpha", "", 1, kNotNegative},
      {"mu", "", 0.4, kNotNegative},     {"Kplus", "", 0, kNotNegative},
  };
  static constexpr Variable kVariables[] = {{"Kplus", ""}};
  enum Coefficient : uint32_t { kTraceRate, kRise, kFall, kRisePower };

  static SynapseCoefficients prepare(const SynapseParameters& p, double dt_ms) {
    return {{dt_ms / p["tau_plus"], p["lambda"], p["alpha"] * p["lambda"], p["mu"]}};
  }

  static constexpr SynapseModel kModel{.name = "stdp_pl_synapse_hom",
                                       .alias = "stdp_pl_synapse_hom_hpc",
                                       .weight = {"weight", "", 1, kNotNegative},
                                       .parameters = kParameters,
                                       .variables = kVariables,
                                       .learns = true,
                                       .prepare = prepare};

  static SPIKEHELM_KERNEL float arrive(const SynapseCoefficients& c, float* variables, Interval interval) {
    variables[0] = raised(variables[0], interval.steps, c.single(kTraceRate));
    return 1;
  }

  // A weight that has run away stays finite until the end of its event, where it is noticed.
  template <class Real>
  static SPIKEHELM_KERNEL Real potentiate(const SynapseCoefficients& c, Real weight, Real trace) {
    const Real rise = c.single(kRise) * trace * kernel::lane_power(weight, c.single(kRisePower));
    return kernel::smaller(weight + rise, kernel::splat<Real>(1e30F));
  }

  template <class Real>
  static SPIKEHELM_KERNEL Real depress(const SynapseCoefficients& c, Real weight, Real trace) {
    const Real left = weight - c.single(kFall) * trace * weight;
    return left > 1e-30F ? left : Real{};
  }
};

}  // namespace spikehelm::dynamics

// NEST's stdp_synapse: spike-timing dependent plasticity between 0 and Wmax (Guetig et al. 2003). With
// u = w / Wmax, a pair of spikes adds lambda (1 - u)^mu_plus K+ to u, or takes alpha lambda u^mu_minus K-
// away.
#pragma once

#include "engine/dynamics/synapse_step.h"

namespace spikehelm::dynamics {

struct StdpSynapse {
  static constexpr Parameter kParameters[] = {
      {"tau_plus", "ms", 20, kPositive}, {"lambda", "", 0.01, kNotNegative}, {"alpha", "", 1, kNotNegative},
      {"mu_plus", "", 1, kNotNegative},  {"mu_minus", "", 1, kNotNegative},  {"Wmax", "", 100},
      {"Kplus", "", 0, kNotNegative},
  };
  static constexpr Variable kVariables[] = {{"Kplus", ""}};
  enum Coefficient : uint32_t { kTraceRate, kRise, kFall, kRisePower, kFallPower, kLargest };

  static SynapseCoefficients prepare(const SynapseParameters& p, double dt_ms) {
    const double rise = p["lambda"] * std::abs(p["Wmax"]);
    return {{dt_ms / p["tau_plus"], rise, p["alpha"] * rise, p["mu_plus"], p["mu_minus"], p["Wmax"]}};
  }

  static const char* check(const SynapseParameters& p) {
    return std::abs(p["Wmax"]) < kPositive.low ? "Wmax must not be 0" : nullptr;
  }

  static Range weight_bounds(const SynapseParameters& p) {
    return {std::min(p["Wmax"], 0.0), std::max(p["Wmax"], 0.0)};
  }

  static constexpr SynapseModel kModel{.name = "stdp_synapse",
                                       .alias = "stdp_synapse_hpc",
                                       .parameters = kParameters,
                                       .variables = kVariables,
                                       .learns = true,
                                       .prepare = prepare,
                                       .check = check,
                                       .weight_bounds = weight_bounds};

  static SPIKEHELM_KERNEL float arrive(const SynapseCoefficients& c, float* variables, Interval interval) {
    variables[0] = raised(variables[0], interval.steps, c.single(kTraceRate));
    return 1;
  }

  // These two work on the weight's magnitude, since Wmax may be negative.
  template <class Real>
  static SPIKEHELM_KERNEL Real potentiate(const SynapseCoefficients& c, Real weight, Real trace) {
    const float sign = c[kLargest] < 0 ? -1 : 1, largest = sign * c.single(kLargest);
    const Real size = weight * sign;
    const Real room = kernel::lane_power((largest - size) / largest, c.single(kRisePower));
    return kernel::smaller(size + c.single(kRise) * room * trace, kernel::splat<Real>(largest)) * sign;
  }

  template <class Real>
  static SPIKEHELM_KERNEL Real depress(const SynapseCoefficients& c, Real weight, Real trace) {
    const float sign = c[kLargest] < 0 ? -1 : 1, largest = sign * c.single(kLargest);
    const Real size = weight * sign;
    const Real left =
        size - c.single(kFall) * kernel::lane_power(size / largest, c.single(kFallPower)) * trace;
    return left > 1e-30F ? left * sign : Real{};
  }
};

}  // namespace spikehelm::dynamics

// NEST's tsodyks2_synapse: short-term depression and facilitation in two variables (Maass and Markram 2002).
// A spike transmits the share u x of the weight. The first one uses u and x as they are given.
#pragma once

#include "engine/dynamics/synapse_step.h"

namespace spikehelm::dynamics {

struct Tsodyks2Synapse {
  static constexpr Parameter kParameters[] = {
      {"U", "", 0.5, kFraction}, {"tau_fac", "ms", 0, kNotNegative}, {"tau_rec", "ms", 800, kPositive},
      {"x", "", 1, kFraction},   {"u", "", 0.5, kFraction},
  };
  static constexpr Variable kVariables[] = {{"x", ""}, {"u", ""}};
  enum Place : uint32_t { kRecovered, kUse };
  enum Coefficient : uint32_t { kIncrement, kUseRate, kRecoveryRate };  // a rate of 0 means at once

  static SynapseCoefficients prepare(const SynapseParameters& p, double dt_ms) {
    return {{p["U"], p["tau_fac"] > 0 ? dt_ms / p["tau_fac"] : 0, dt_ms / p["tau_rec"]}};
  }

  static constexpr SynapseModel kModel{.name = "tsodyks2_synapse",
                                       .alias = "tsodyks2_synapse_hpc",
                                       .parameters = kParameters,
                                       .variables = kVariables,
                                       .prepare = prepare};

  static SPIKEHELM_KERNEL float arrive(const SynapseCoefficients& c, float* variables, Interval interval) {
    double x = variables[kRecovered], u = variables[kUse];
    if (!interval.first) {
      const auto steps = static_cast<double>(interval.steps);
      x = 1 + (x - x * u - 1) * kernel::lane_exp(-steps * c[kRecoveryRate]);
      u = c[kIncrement] +
          (c[kUseRate] > 0 ? u * (1 - c[kIncrement]) * kernel::lane_exp(-steps * c[kUseRate]) : 0);
    }
    variables[kRecovered] = static_cast<float>(x);
    variables[kUse] = static_cast<float>(u);
    return static_cast<float>(x * u);
  }
};

}  // namespace spikehelm::dynamics

// NEST's tsodyks_synapse: short-term depression and facilitation (Tsodyks et al. 2000). Of its resources, x
// are recovered, y active and z = 1 - x - y inactive. A spike raises u, activates u x, and transmits that
// share of the weight. Between spikes, y turns into z with tau_psc, z into x with tau_rec, and u decays with
// tau_fac.
#pragma once

#include "engine/dynamics/synapse_step.h"

namespace spikehelm::dynamics {

struct TsodyksSynapse {
  static constexpr Parameter kParameters[] = {
      {"U", "", 0.5, kFraction},         {"tau_psc", "ms", 3, kPositive}, {"tau_fac", "ms", 0, kNotNegative},
      {"tau_rec", "ms", 800, kPositive}, {"x", "", 1, kFraction},         {"y", "", 0, kFraction},
      {"u", "", 0, kFraction},
  };
  static constexpr Variable kVariables[] = {{"x", ""}, {"y", ""}, {"u", ""}};
  enum Place : uint32_t { kRecovered, kActive, kUse };
  enum Coefficient : uint32_t {
    kIncrement,
    kActiveRate,
    kUseRate,
    kRecoveryRate
  };  // a rate of 0 means at once

  static SynapseCoefficients prepare(const SynapseParameters& p, double dt_ms) {
    return {
        {p["U"], dt_ms / p["tau_psc"], p["tau_fac"] > 0 ? dt_ms / p["tau_fac"] : 0, dt_ms / p["tau_rec"]}};
  }

  static const char* check(const SynapseParameters& p) {
    return p["x"] + p["y"] > 1 ? "x and y must not add up to more than 1" : nullptr;
  }

  static constexpr SynapseModel kModel{.name = "tsodyks_synapse",
                                       .alias = "tsodyks_synapse_hpc",
                                       .parameters = kParameters,
                                       .variables = kVariables,
                                       .prepare = prepare,
                                       .check = check};

  static SPIKEHELM_KERNEL float arrive(const SynapseCoefficients& c, float* variables, Interval interval) {
    const auto steps = static_cast<double>(interval.steps);
    const double a = steps * c[kActiveRate], b = steps * c[kRecoveryRate];
    const double still_active = kernel::lane_exp(-a), still_inactive = kernel::lane_exp(-b);
    // The share of y that is inactive by now. The closed form cancels as tau_psc nears tau_rec.
    const double turned = (a - b) * (a - b) < 1e-10 ? a * still_inactive * (1 - (a - b) / 2)
                                                    : a * (still_inactive - still_active) / (a - b);
    const double x = variables[kRecovered], y = variables[kActive];
    const double recovered =
        kernel::larger(x + y * (1 - still_active - turned) + (1 - x - y) * (1 - still_inactive), 0.0);
    const double kept = c[kUseRate] > 0 ? variables[kUse] * kernel::lane_exp(-steps * c[kUseRate]) : 0;
    const double use = kept + c[kIncrement] * (1 - kept), released = use * recovered;
    variables[kRecovered] = static_cast<float>(recovered - released);
    variables[kActive] = static_cast<float>(y * still_active + released);
    variables[kUse] = static_cast<float>(use);
    return static_cast<float>(released);
  }
};

}  // namespace spikehelm::dynamics

#include <cmath>
#include <limits>

#include "engine/dynamics/neurons/conductance.h"

namespace spikehelm::dynamics::conductance {
namespace {

// A float drops a change below 2^-24 of its value, so a variable can stall that many times its time constant
// short of where it is heading. These bounds keep that to 0.001 mV in 15, and to 0.1% of the adaptation.
constexpr double kLongestMembraneSteps = 1024, kLongestOtherSteps = 16384;

double farthest(Range a, Range b) { return std::max(a.high - b.low, b.high - a.low); }

}  // namespace

// Without random input a neuron may be compared with another simulator's spike for spike, and one crossing
// that just fails would change all that follow. So it takes double precision, with its finer tolerance.
Sensitivity sensitivity(const PopulationSummary& population, bool adaptive, bool alpha) {
  const ByParameter<PossibleValues>& p = population.parameters;
  const Range capacitance = p["C_m"].all, leak = p["g_L"].all, rest = p["E_L"].all, threshold = p["V_th"].all;
  const double membrane_ms = capacitance.high / std::max(leak.low, 1 / limits::kMagnitude);
  // A conductance acts for the shorter of its own time constant and the membrane's.
  const auto peak_mv = [&](std::string_view tau, std::string_view reversal) {
    const double charge_ms = p[tau].all.high * (alpha ? std::numbers::e : 1);
    return farthest(p[reversal].all, {rest.low, threshold.high}) / (capacitance.low / charge_ms + leak.low);
  };
  const double others_ms =
      std::max({p["tau_syn_ex"].all.high, p["tau_syn_in"].all.high, adaptive ? p["tau_w"].all.high : 0});

  Sensitivity result{.distance_mv = std::max(threshold.low - rest.high, 1.0),
                     .excitatory_mv = peak_mv("tau_syn_ex", "E_ex"),
                     .inhibitory_mv = peak_mv("tau_syn_in", "E_in"),
                     .memory_steps = std::max(membrane_ms, others_ms) / population.dt_ms,
                     .noisy = population.random_input};
  result.loses_increments = !population.random_input ||
                            membrane_ms > kLongestMembraneSteps * population.dt_ms ||
                            others_ms > kLongestOtherSteps * population.dt_ms ||
                            (adaptive && p["Delta_T"].all.high > 0 && p["Delta_T"].all.low < 0.01);
  double variance = 0;  // as for the current-based neurons, which overrates it at high conductances
  for (const PopulationSummary::Drive& drive : population.poisson) {
    const double mv = drive.weight * (drive.weight < 0 ? result.inhibitory_mv : result.excitatory_mv);
    variance += drive.rate_hz / 1000 * mv * mv * capacitance.low / std::max(leak.high, 1.0) / 2;
  }
  result.noise_mv = std::sqrt(variance);
  return result;
}

}  // namespace spikehelm::dynamics::conductance

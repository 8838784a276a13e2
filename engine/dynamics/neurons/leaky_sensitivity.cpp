#include <cmath>
#include <limits>

#include "engine/dynamics/neurons/leaky.h"
#include "engine/kernel/portable_math.h"

namespace spikehelm::dynamics::leaky {
namespace {

// A float drops a change below 2^-24 of its value, so a potential stalls that many times `memory_steps` short
// of where it is heading. Up to here that is 0.0002 mV in 15.
constexpr double kLongestSingleMemory = 256;

// A neuron that settles this near its threshold, as a share of its distance from rest, crosses it so slowly
// that a stall of the size above moves or loses its spikes.
constexpr double kSlowCrossing = 1.0 / 256;

// The peak potential that a weight of 1 gives through an exponential current.
double peak_mv(double capacitance, double tau_m, double tau_syn) {
  const double ratio = tau_syn / tau_m;
  const double left = std::abs(ratio - 1) < 1e-6 ? -1 : portable_log(ratio) * ratio / (1 - ratio);
  return tau_syn / capacitance * portable_exp(left);
}

Range product(Range a, Range positive) {
  return {std::min(a.low * positive.low, a.low * positive.high),
          std::max(a.high * positive.low, a.high * positive.high)};
}

}  // namespace

Sensitivity sensitivity(const PopulationSummary& population, double charge) {
  const ByParameter<PossibleValues>& p = population.parameters;
  const PossibleValues &capacitance = p["C_m"], &tau_m = p["tau_m"], &rest = p["E_L"], &reset = p["V_reset"],
                       &threshold = p["V_th"], &start = p["V_m"], &current = p["I_e"];
  Sensitivity result{.loses_increments = false, .distance_mv = std::numeric_limits<double>::infinity()};
  double longest_ms = tau_m.all.high;
  if (charge > 0) {  // a current of another shape is taken to peak higher in proportion to its charge
    const double excitatory_ms = p["tau_syn_ex"].all.high, inhibitory_ms = p["tau_syn_in"].all.high;
    result.excitatory_mv = peak_mv(capacitance.all.low, longest_ms, excitatory_ms) * charge;
    result.inhibitory_mv = peak_mv(capacitance.all.low, longest_ms, inhibitory_ms) * charge;
    longest_ms = std::max({longest_ms, excitatory_ms, inhibitory_ms});
  }
  result.memory_steps = longest_ms / population.dt_ms;

  double variance = 0;  // by Campbell's theorem, with each input taken to decay from its peak with tau_m
  for (const PopulationSummary::Drive& drive : population.poisson) {
    const double mv = drive.weight * (drive.weight < 0 ? result.inhibitory_mv : result.excitatory_mv);
    variance += drive.rate_hz / 1000 * mv * mv * tau_m.all.low / 2;
  }
  result.noise_mv = std::sqrt(variance);
  result.noisy = result.noise_mv > kSlowCrossing * (threshold.all.high - reset.all.low);

  std::vector<double> added_pa = population.step_currents_pa;
  added_pa.push_back(0);
  std::ranges::sort(added_pa);

  const bool listed =
      std::ranges::any_of(p.values, [](const PossibleValues& v) { return !v.listed.empty(); });
  for (uint32_t i = 0; i < (listed ? population.size : 1); ++i) {
    const Range from_rest = {threshold[i].low - rest[i].high, threshold[i].high - rest[i].low};
    const double reach = std::max(-from_rest.low, from_rest.high),
                 from_reset = threshold[i].low - reset[i].high;
    // A neuron that is reset to just below its threshold spends the float's digits on the common part.
    if (result.memory_steps * std::max(reach / (4 * from_reset), 1.0) > kLongestSingleMemory)
      result.loses_increments = true;

    const auto note_distance = [&](double mv) {
      result.distance_mv = mv > 0 ? std::min(result.distance_mv, mv) : result.distance_mv;
    };
    note_distance(from_reset);
    note_distance(from_rest.low);
    if (result.noisy) continue;
    const Range resistance = {tau_m[i].low / capacitance[i].high, tau_m[i].high / capacitance[i].low};
    note_distance(threshold[i].low - start[i].high);
    note_distance(from_rest.low - product(current[i], resistance).high);

    const Range slow_mv = {from_rest.low - kSlowCrossing * reach, from_rest.high + kSlowCrossing * reach};
    const Range slow_pa = product(slow_mv, {1 / resistance.high, 1 / resistance.low});
    const auto first = std::ranges::lower_bound(added_pa, slow_pa.low - current[i].high);
    if (first != added_pa.end() && *first <= slow_pa.high - current[i].low) result.loses_increments = true;
  }
  return result;
}

}  // namespace spikehelm::dynamics::leaky

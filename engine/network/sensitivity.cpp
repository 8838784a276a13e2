#include "engine/network/sensitivity.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/model/distribution.h"
#include "engine/model/portable_math.h"

namespace spikehelm {
namespace {

// A float drops a change below 2^-24 of its value, so a potential stalls that many times `memory_steps` short
// of where it is heading. Up to here that is 0.0002 mV in 15.
constexpr double kLongestSingleMemory = 256;

// A neuron that settles this near its threshold, as a share of its distance from rest, crosses it so slowly
// that a stall of the size above moves or loses its spikes.
constexpr double kSlowCrossing = 1.0 / 256;

// The values that one neuron's parameter can have.
class Values {
 public:
  explicit Values(const NeuronValue& value)
      : list_(std::get_if<std::vector<double>>(&value)), all_(value_range(value)) {}

  bool listed() const { return list_ != nullptr; }
  Range operator[](uint32_t neuron) const {
    return listed() ? Range{(*list_)[neuron], (*list_)[neuron]} : all_;
  }

 private:
  const std::vector<double>* list_;
  Range all_;
};

// Exact for an exponential current. An alpha current carries e times the charge, and is taken to peak as much
// higher.
double peak_mv(NeuronKind kind, double capacitance, double tau_m, double tau_syn) {
  const double ratio = tau_syn / tau_m;
  const double left = std::abs(ratio - 1) < 1e-6 ? -1 : portable_log(ratio) * ratio / (1 - ratio);
  return tau_syn / capacitance * portable_exp(left) *
         (kind == NeuronKind::iaf_psc_alpha ? std::numbers::e : 1);
}

Range product(Range a, Range positive) {
  return {std::min(a.low * positive.low, a.low * positive.high),
          std::max(a.high * positive.low, a.high * positive.high)};
}

}  // namespace

Sensitivity::Sensitivity(const Population& population, double dt_ms)
    : distance_mv(std::numeric_limits<double>::infinity()) {
  if (!population.simulated() || population.size == 0) return;
  const NeuronParameters& params = population.params;
  double longest_ms = value_range(params.tau_m).high;
  if (population.neuron != NeuronKind::iaf_psc_delta) {
    const double capacitance = value_range(params.C_m).low;
    const double excitatory_ms = value_range(params.tau_syn_ex).high;
    const double inhibitory_ms = value_range(params.tau_syn_in).high;
    excitatory_mv = peak_mv(population.neuron, capacitance, longest_ms, excitatory_ms);
    inhibitory_mv = peak_mv(population.neuron, capacitance, longest_ms, inhibitory_ms);
    longest_ms = std::max({longest_ms, excitatory_ms, inhibitory_ms});
  }
  memory_steps = longest_ms / dt_ms;

  double variance = 0;  // by Campbell's theorem, with each input taken to decay from its peak with tau_m
  for (const PoissonDrive& drive : population.poisson) {
    const double mv = drive.weight * (drive.weight < 0 ? inhibitory_mv : excitatory_mv);
    variance += drive.rate_hz / 1000 * mv * mv * value_range(params.tau_m).low / 2;
  }
  noise_mv = std::sqrt(variance);
  noisy = noise_mv > kSlowCrossing * (value_range(params.V_th).high - value_range(params.V_reset).low);

  std::vector<double> added_pa = {0};
  for (const StepCurrent& current : population.currents) added_pa.push_back(current.amplitude_pa);
  std::ranges::sort(added_pa);

  const std::array values = {Values(params.C_m),     Values(params.tau_m), Values(params.E_L),
                             Values(params.V_reset), Values(params.V_th),  Values(params.V_m),
                             Values(params.I_e)};
  const auto& [capacitance, tau_m, rest, reset, threshold, start, current] = values;
  const uint32_t different = std::ranges::any_of(values, &Values::listed) ? population.size : 1;
  for (uint32_t i = 0; i < different; ++i) {
    const Range from_rest = {threshold[i].low - rest[i].high, threshold[i].high - rest[i].low};
    const double reach = std::max(-from_rest.low, from_rest.high),
                 from_reset = threshold[i].low - reset[i].high;
    // A neuron that is reset to just below its threshold spends the float's digits on the common part.
    if (memory_steps * std::max(reach / (4 * from_reset), 1.0) > kLongestSingleMemory)
      loses_increments = true;

    const auto note_distance = [&](double mv) {
      distance_mv = mv > 0 ? std::min(distance_mv, mv) : distance_mv;
    };
    note_distance(from_reset);
    note_distance(from_rest.low);
    if (noisy) continue;
    const Range resistance = {tau_m[i].low / capacitance[i].high, tau_m[i].high / capacitance[i].low};
    note_distance(threshold[i].low - start[i].high);
    note_distance(from_rest.low - product(current[i], resistance).high);

    const Range slow_mv = {from_rest.low - kSlowCrossing * reach, from_rest.high + kSlowCrossing * reach};
    const Range slow_pa = product(slow_mv, {1 / resistance.high, 1 / resistance.low});
    const auto first = std::ranges::lower_bound(added_pa, slow_pa.low - current[i].high);
    if (first != added_pa.end() && *first <= slow_pa.high - current[i].low) loses_increments = true;
  }
}

}  // namespace spikehelm

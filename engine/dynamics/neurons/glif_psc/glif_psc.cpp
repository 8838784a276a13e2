#include "engine/dynamics/neurons/glif_psc/glif_psc.h"

#include <cmath>
#include <numbers>

#include "engine/dynamics/neurons/leaky.h"
#include "engine/kernel/portable_math.h"
#include "engine/kernel/time_steps.h"

namespace spikehelm::dynamics {
namespace {

template <class Value>
std::span<const Value> entries(const ByParameter<Value>& p, std::string_view list, double length) {
  return std::span(p.values).subspan(place_in(p.schema, list) + 1, static_cast<size_t>(length));
}

std::span<const double> entries(const NeuronParameters& p, std::string_view list) {
  return entries(p, list, p[list]);
}

// The integral of exp(-rate t) from 0 to h.
double decay_integral(double rate, double h) {
  return rate * h < 1e-15 ? h : -portable_expm1(-rate * h) / rate;
}

void prepare_reset_rules(const NeuronParameters& p, double h, std::span<double> c) {
  c[GlifPsc::kResetFraction] = p["voltage_reset_fraction"];
  c[GlifPsc::kResetOffset] = p["voltage_reset_add"];
  c[GlifPsc::kSpikeThresholdLeak] = portable_expm1(-p["th_spike_decay"] * h);
  c[GlifPsc::kSpikeThresholdKept] = portable_exp(-p["th_spike_decay"] * p["t_ref"]);
  c[GlifPsc::kSpikeThresholdJump] = p["th_spike_add"];
}

void prepare_after_spike_currents(const NeuronParameters& p, double h, std::span<double> c) {
  const std::span<const double> rates = entries(p, "asc_decay"), jumps = entries(p, "asc_amps"),
                                kept = entries(p, "asc_r");
  for (size_t i = 0; i < rates.size(); ++i) {
    const std::span<double> own = c.subspan(GlifPsc::kOfCurrents + i * GlifPsc::kPerCurrent);
    own[GlifPsc::kCurrentLeak] = portable_expm1(-rates[i] * h);
    own[GlifPsc::kCurrentMean] = decay_integral(rates[i], h) / h;
    own[GlifPsc::kCurrentKept] = kept[i] * portable_exp(-rates[i] * p["t_ref"]);
    own[GlifPsc::kCurrentJump] = jumps[i];
  }
}

// The threshold follows the potential as that would relax without synaptic input. This form also holds where
// the two have the same rate.
void prepare_adapting_threshold(const NeuronParameters& p, double h, std::span<double> c) {
  const double index = p["th_voltage_index"], own_rate = p["th_voltage_decay"], rate = p["g"] / p["C_m"];
  const double per_mv =
      index * portable_exp(-std::min(own_rate, rate) * h) * decay_integral(std::abs(own_rate - rate), h);
  c[GlifPsc::kVoltageThresholdLeak] = portable_expm1(-own_rate * h);
  c[GlifPsc::kVoltageThresholdPerMv] = per_mv;
  c[GlifPsc::kVoltageThresholdPerPa] = (index * decay_integral(own_rate, h) - per_mv) / p["g"];
}

}  // namespace

double GlifPsc::jump(const NeuronParameters& p, uint32_t port) {
  return std::numbers::e / entries(p, "tau_syn", kMaxPorts)[port];
}

void GlifPsc::prepare(const NeuronParameters& p, double dt_ms, std::span<double> c) {
  std::ranges::fill(c, 0);
  const double capacitance = p["C_m"], tau_m = capacitance / p["g"];
  c[kLeak] = portable_expm1(-dt_ms / tau_m);
  c[kGain] = -c[kLeak] / p["g"];
  c[kRestingThreshold] = p["V_th"] - p["E_L"];
  c[kRefractorySteps] = static_cast<double>(to_steps(p["t_ref"], dt_ms));
  c[kResetOffset] = p["V_reset"] - p["E_L"];
  c[kSpikeThresholdKept] = 1;
  for (uint32_t i = 0; i < kMaxCurrents; ++i) c[kOfCurrents + i * kPerCurrent + kCurrentKept] = 1;
  if (p["spike_dependent_threshold"] != 0) prepare_reset_rules(p, dt_ms, c);
  if (p["after_spike_currents"] != 0) prepare_after_spike_currents(p, dt_ms, c);
  if (p["adapting_threshold"] != 0) prepare_adapting_threshold(p, dt_ms, c);

  for (uint32_t port = 0; const double tau : entries(p, "tau_syn")) {
    const leaky::Propagator propagator = leaky::propagator(dt_ms, capacitance, tau_m, tau);
    const std::span<double> own = c.subspan(kOfPorts + port * kPerPort);
    own[kDecay] = propagator.decay;
    own[kCurrentGain] = propagator.current_gain;
    own[kSlopeGain] = propagator.slope_gain;
    c[kSlopeJumps + port] = jump(p, port);
    ++port;
  }
}

const char* GlifPsc::check(const NeuronParameters& p) {
  const bool resets = p["spike_dependent_threshold"] != 0, currents = p["after_spike_currents"] != 0,
             adapts = p["adapting_threshold"] != 0;
  if (adapts && !(resets && currents))
    return "adapting_threshold needs both spike_dependent_threshold and after_spike_currents, as in GLIF 5";
  if (resets && p["th_spike_decay"] == 0) return "th_spike_decay must be above 0";
  if (adapts && p["th_voltage_decay"] == 0) return "th_voltage_decay must be above 0";
  if (!resets && p["threshold_spike"] != 0) return "threshold_spike needs spike_dependent_threshold";
  if (!adapts && p["threshold_voltage"] != 0) return "threshold_voltage needs adapting_threshold";
  if (!currents) return nullptr;
  if (p["asc_init"] != p["asc_decay"] || p["asc_amps"] != p["asc_decay"] || p["asc_r"] != p["asc_decay"])
    return "asc_init, asc_decay, asc_amps and asc_r must be equally long, and each has two entries by "
           "default";
  return std::ranges::count(entries(p, "asc_decay"), 0) > 0 ? "each entry of asc_decay must be above 0"
                                                            : nullptr;
}

// GLIF 1 is judged as the iaf_psc_alpha that it is. The others have time constants of up to seconds.
Sensitivity GlifPsc::sensitivity(const PopulationSummary& cells) {
  const ByParameter<PossibleValues>& p = cells.parameters;
  const Range capacitance = p["C_m"].all, conductance = p["g"].all;
  Range tau_syn = p["tau_syn_1"].all;
  for (const PossibleValues& tau : entries(p, "tau_syn", p["tau_syn"].all.high))
    tau_syn = {std::min(tau_syn.low, tau.all.low), std::max(tau_syn.high, tau.all.high)};

  static constexpr auto kLeaky = leaky::parameters(Role::none);
  PopulationSummary alike = cells;
  alike.parameters = {kLeaky, std::vector<PossibleValues>(kLeaky.size())};
  const auto give = [&](std::string_view name, const PossibleValues& values) {
    alike.parameters.values[place_in(kLeaky, name)] = values;
  };
  for (const char* name : {"C_m", "E_L", "V_reset", "V_th", "V_m"}) give(name, p[name]);
  give("tau_m", {{capacitance.low / conductance.high, capacitance.high / conductance.low}});
  give("tau_syn_ex", {tau_syn});
  give("tau_syn_in", {tau_syn});
  Sensitivity result = leaky::sensitivity(alike, std::numbers::e);
  if (p["spike_dependent_threshold"].all.high > 0 || p["after_spike_currents"].all.high > 0)
    result.loses_increments = true;
  return result;
}

}  // namespace spikehelm::dynamics

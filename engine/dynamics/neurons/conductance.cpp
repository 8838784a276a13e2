#include "engine/dynamics/neurons/conductance.h"

#include "engine/kernel/portable_math.h"
#include "engine/kernel/time_steps.h"

namespace spikehelm::dynamics::conductance {

template <class K>
void prepare(const NeuronParameters& p, double dt_ms, std::span<double> c) {
  const double rest = p["E_L"];
  c[K::kGain] = dt_ms / p["C_m"];
  c[K::kLeak] = p["g_L"];
  c[K::kCurrent] = p["I_e"];
  c[K::kPeak] = p[K::kAdaptive ? "V_peak" : "V_th"] - rest;
  c[K::kReset] = p["V_reset"] - rest;
  c[K::kRefractorySteps] = static_cast<double>(to_steps(p["t_ref"], dt_ms));
  for (uint32_t channel = 0; channel < 2; ++channel) {
    const double tau_ms = p[channel == 0 ? "tau_syn_ex" : "tau_syn_in"];
    c[K::kReversal + channel] = p[channel == 0 ? "E_ex" : "E_in"] - rest;
    c[K::kDecayRate + channel] = dt_ms / tau_ms;
    c[K::kDecay + channel] = portable_exp(-std::min(dt_ms / tau_ms, 50.0));  // it stays a normal float
    if constexpr (K::kAlpha) c[K::kSlopeJump + channel] = std::numbers::e / tau_ms;
  }
  if constexpr (K::kAdaptive) {
    const double width = p["Delta_T"];
    c[K::kOnset] = p["V_th"] - rest;
    c[K::kThreshold] = width > 0 ? c[K::kPeak] : c[K::kOnset];
    c[K::kSharpness] = width > 0 ? 1 / width : 0;
    c[K::kSpikeCurrent] = p["g_L"] * width;
    c[K::kLongestRise] = 2 * width;
    c[K::kQuietBelow] = width > 0 ? c[K::kOnset] - 10 * width : c[K::kPeak];
    c[K::kCoupling] = p["a"];
    c[K::kAdaptationRate] = dt_ms / p["tau_w"];
    c[K::kAdaptationJump] = p["b"];
  }
}

template void prepare<Kind<false, false>>(const NeuronParameters&, double, std::span<double>);
template void prepare<Kind<false, true>>(const NeuronParameters&, double, std::span<double>);
template void prepare<Kind<true, false>>(const NeuronParameters&, double, std::span<double>);
template void prepare<Kind<true, true>>(const NeuronParameters&, double, std::span<double>);

// NEST refuses the first two as well.
const char* check_adaptive(const NeuronParameters& p) {
  const double width = p["Delta_T"], rise = p["V_peak"] - p["V_th"];
  if (rise < 0) return "V_peak must not be below V_th";
  if (width > 0 && rise >= 663.7 * width)
    return "Delta_T must be 0, or more than 1/663 of the way from V_th to V_peak";
  if (width > 0 && width < 1e-3) return "Delta_T must be 0, or at least 0.001 mV";
  return nullptr;
}

}  // namespace spikehelm::dynamics::conductance

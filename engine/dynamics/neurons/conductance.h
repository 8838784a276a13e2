// The schema that the conductance-based neurons share. With V for the potential, they follow
//   C_m dV/dt = -g_L (V - E_L) - g_ex (V - E_ex) - g_in (V - E_in) + I_e + I
// and the adaptive ones add g_L Delta_T exp((V - V_th) / Delta_T) - w, where tau_w dw/dt = a (V - E_L) - w.
#pragma once

#include <array>
#include <numbers>

#include "engine/dynamics/neuron_model.h"

namespace spikehelm::dynamics::conductance {

// Which of the four models it is, and where that one keeps its numbers.
template <bool kIsAdaptive, bool kIsAlpha>
struct Kind {
  static constexpr bool kAdaptive = kIsAdaptive, kAlpha = kIsAlpha;

  // What there is for each channel takes two places. Potentials are relative to E_L.
  enum Row : uint32_t {
    kPotential,
    kRefractoryLeft,
    kConductance,
    kSlope = kConductance + 2,
    kAdaptation = kSlope + (kAlpha ? 2 : 0),
  };

  // Rates are per step.
  enum Coefficient : uint32_t {
    kGain,  // dt / C_m
    kLeak,
    kCurrent,
    kPeak,  // the equations are those of this potential at any higher one
    kReset,
    kRefractorySteps,
    kReversal,
    kDecayRate = kReversal + 2,
    kDecay = kDecayRate + 2,
    kSlopeJump = kDecay + 2,
    kThreshold = kSlopeJump + (kAlpha ? 2 : 0),  // for spikes; this and the rest are for the adaptive ones
    kOnset,                                      // V_th
    kSharpness,                                  // 1 / Delta_T, or 0
    kSpikeCurrent,                               // g_L Delta_T
    kLongestRise,                                // see highest_step_end()
    kQuietBelow,
    kCoupling,  // a
    kAdaptationRate,
    kAdaptationJump,
    kCoefficients = kAdaptive ? kAdaptationJump + 1 : kThreshold,
  };
};

template <class T, size_t kFirst, size_t kSecond>
constexpr auto joined(const std::array<T, kFirst>& first, const std::array<T, kSecond>& second) {
  std::array<T, kFirst + kSecond> all;
  std::ranges::copy(second, std::ranges::copy(first, all.begin()).out);
  return all;
}

inline constexpr auto kSynapseParameters = std::to_array<Parameter>({
    {"E_ex", "mV", 0},
    {"E_in", "mV", -85},
    {"tau_syn_ex", "ms", 0.2, kPositive},
    {"tau_syn_in", "ms", 2, kPositive},
    kTauMinus,
    {"g_ex", "nS", 0, kNotNegative},
    {"g_in", "nS", 0, kNotNegative},
});

inline constexpr auto kSlopeParameters =
    std::to_array<Parameter>({{"dg_ex", "nS/ms", 0}, {"dg_in", "nS/ms", 0}});

inline constexpr auto kLeakyParameters = joined(std::to_array<Parameter>({
                                                    {"C_m", "pF", 250, kPositive},
                                                    {"g_L", "nS", 16.6667, kNotNegative},
                                                    {"t_ref", "ms", 2, kNotNegative, Role::refractory_period},
                                                    {"E_L", "mV", -70},
                                                    {"V_reset", "mV", -60, kAnySign, Role::reset},
                                                    {"V_th", "mV", -55, kAnySign, Role::threshold},
                                                    {"V_m", "mV", -70},
                                                    {"I_e", "pA", 0},
                                                }),
                                                kSynapseParameters);

inline constexpr auto kAdaptiveParameters =
    joined(std::to_array<Parameter>({
               {"C_m", "pF", 281, kPositive},
               {"g_L", "nS", 30, kNotNegative},
               {"t_ref", "ms", 0, kNotNegative, Role::refractory_period},
               {"E_L", "mV", -70.6},
               {"V_reset", "mV", -60, kAnySign, Role::reset},
               {"V_th", "mV", -50.4},
               {"V_peak", "mV", 0, kAnySign, Role::threshold},
               {"Delta_T", "mV", 2, kNotNegative},
               {"a", "nS", 4},
               {"b", "pA", 80.5},
               {"tau_w", "ms", 144, kPositive},
               {"V_m", "mV", -70.6},
               {"w", "pA", 0},
               {"I_e", "pA", 0},
               {"gsl_error_tol", "", 1e-6, kPositive, Role::ignored},
           }),
           kSynapseParameters);

// An inhibitory weight is negative, and the conductance that it opens is positive.
template <uint32_t kChannel, bool kOfSlope>
double jump(const NeuronParameters& parameters, uint32_t channel) {
  if (channel != kChannel) return 0;
  const double size =
      kOfSlope ? std::numbers::e / parameters[kChannel == 0 ? "tau_syn_ex" : "tau_syn_in"] : 1;
  return kChannel == 0 ? size : -size;
}

inline constexpr auto kMembraneVariables = std::to_array<Variable>(
    {{"V_m", "mV", "E_L"}, {.name = "refractory_left", .unit = "steps", .allowed = kNotNegative}});
inline constexpr auto kExponentialVariables =
    joined(kMembraneVariables,
           std::to_array<Variable>({{"g_ex", "nS", "", jump<0, false>}, {"g_in", "nS", "", jump<1, false>}}));
inline constexpr auto kAlphaVariables =
    joined(kMembraneVariables, std::to_array<Variable>({{"g_ex", "nS"},
                                                        {"g_in", "nS"},
                                                        {"dg_ex", "nS/ms", "", jump<0, true>},
                                                        {"dg_in", "nS/ms", "", jump<1, true>}}));
inline constexpr auto kAdaptationVariables = std::to_array<Variable>({{"w", "pA"}});

template <class K>
void prepare(const NeuronParameters& parameters, double dt_ms, std::span<double> coefficients);

const char* check_adaptive(const NeuronParameters& parameters);

Sensitivity sensitivity(const PopulationSummary& population, bool adaptive, bool alpha);

template <class K>
constexpr NeuronModel describe(std::string_view name, std::span<const Parameter> parameters,
                               std::span<const Variable> variables) {
  return {.name = name,
          .parameters = parameters,
          .variables = variables,
          .channels = 2,
          .weight_unit = "nS",
          .coefficients = K::kCoefficients,
          .prepare = prepare<K>,
          .input_coefficients = K::kAlpha ? 3U << K::kSlopeJump : 0,
          .check = K::kAdaptive ? check_adaptive : nullptr,
          .update_cost = K::kAdaptive ? 8 : 3,
          .sensitivity = [](const PopulationSummary& cells) {
            return sensitivity(cells, K::kAdaptive, K::kAlpha);
          }};
}

}  // namespace spikehelm::dynamics::conductance

// The membrane that the leaky integrate-and-fire neurons share. It is linear, so each step is integrated
// exactly.
#pragma once

#include <array>

#include "engine/dynamics/neuron_model.h"

namespace spikehelm::dynamics::leaky {

constexpr auto parameters(Role of_synaptic_time_constants) {
  return std::to_array<Parameter>({
      {"C_m", "pF", 250, kPositive},
      {"tau_m", "ms", 10, kPositive},
      {"t_ref", "ms", 2, kNotNegative, Role::refractory_period},
      {"E_L", "mV", -70},
      {"V_reset", "mV", -70, kAnySign, Role::reset},
      {"V_th", "mV", -55, kAnySign, Role::threshold},
      {"V_m", "mV", -70},
      {"I_e", "pA", 0},
      {"tau_syn_ex", "ms", 2, kPositive, of_synaptic_time_constants},
      {"tau_syn_in", "ms", 2, kPositive, of_synaptic_time_constants},
      kTauMinus,
  });
}

inline constexpr Variable kVariables[] = {
    {"V_m", "mV", "E_L"}, {.name = "refractory_left", .unit = "steps", .allowed = kNotNegative}};
enum Row : uint32_t { kPotential, kRefractoryLeft, kMembraneRows };

// Potentials are relative to E_L.
enum Coefficient : uint32_t {
  kLeak,   // expm1(-dt / tau_m)
  kDrive,  // what I_e adds in a step
  kGain,   // what a current of 1 pA adds in a step
  kThreshold,
  kReset,
  kRefractorySteps,  // a whole number, which a float holds exactly
  kMembraneCoefficients,
};

void prepare_membrane(const NeuronParameters& parameters, double dt_ms, std::span<double> coefficients);

// How a synaptic current with the time constant tau_ms acts over one step.
struct Propagator {
  double tau_ms = 0;
  double decay = 0;
  double current_gain = 0, slope_gain = 0;  // what a current of 1 and a slope of 1 add to the potential
};

// Over a step of `h` ms.
Propagator propagator(double h, double capacitance, double tau_m, double tau);

// For the excitatory and the inhibitory channel.
std::array<Propagator, 2> synaptic_propagators(const NeuronParameters& parameters, double dt_ms);

// A weight of 1 carries `charge` times tau_syn. With a charge of 0, weights are jumps of the potential.
Sensitivity sensitivity(const PopulationSummary& population, double charge);

// The change of the potential in one step without synaptic input.
template <class Neurons, class Real>
SPIKEHELM_KERNEL Real passive_change(const Neurons& n, Real potential) {
  const Real change = potential * n.coefficient(kLeak) + n.coefficient(kDrive);
  return n.has_current() ? change + n.current() * n.coefficient(kGain) : change;
}

// Applies the change unless a neuron is refractory, and fires and resets those that reach the threshold.
template <class Neurons, class Real>
SPIKEHELM_KERNEL void integrate_and_fire(const Neurons& n, Real before, Real change) {
  Real left = n.get(kRefractoryLeft);
  const auto refractory = left > 0.0F;
  Real potential = n.flush(before + (refractory ? Real{} : change));
  left -= refractory ? n.constant(1) : Real{};
  if (const auto spiking = potential >= n.coefficient(kThreshold); n.fire(spiking)) {
    potential = spiking ? n.coefficient(kReset) : potential;
    left = spiking ? n.coefficient(kRefractorySteps) : left;
  }
  n.set(kPotential, potential);
  n.set(kRefractoryLeft, left);
}

}  // namespace spikehelm::dynamics::leaky

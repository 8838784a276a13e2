#include "engine/dynamics/neurons/leaky.h"

#include <cmath>

#include "engine/kernel/portable_math.h"
#include "engine/kernel/time_steps.h"

namespace spikehelm::dynamics::leaky {

Propagator propagator(double h, double capacitance, double tau_m, double tau) {
  const double decay = portable_exp(-h / tau);
  const double b = 1 / tau - 1 / tau_m;
  const double x = b * h;
  if (std::abs(x) < 1e-3) {  // the closed form cancels as tau nears tau_m
    return {tau, decay, decay * h * (1 + x / 2 + x * x / 6) / capacitance,
            decay * h * h * (0.5 + x / 6 + x * x / 24) / capacitance};
  }
  const double current = (portable_exp(-h / tau_m) - decay) / b;
  return {tau, decay, current / capacitance, (current - h * decay) / b / capacitance};
}

void prepare_membrane(const NeuronParameters& p, double dt_ms, std::span<double> c) {
  c[kLeak] = portable_expm1(-dt_ms / p["tau_m"]);
  c[kGain] = -c[kLeak] * p["tau_m"] / p["C_m"];
  c[kDrive] = c[kGain] * p["I_e"];
  c[kThreshold] = p["V_th"] - p["E_L"];
  c[kReset] = p["V_reset"] - p["E_L"];
  c[kRefractorySteps] = static_cast<double>(to_steps(p["t_ref"], dt_ms));
}

std::array<Propagator, 2> synaptic_propagators(const NeuronParameters& p, double dt_ms) {
  return {propagator(dt_ms, p["C_m"], p["tau_m"], p["tau_syn_ex"]),
          propagator(dt_ms, p["C_m"], p["tau_m"], p["tau_syn_in"])};
}

}  // namespace spikehelm::dynamics::leaky

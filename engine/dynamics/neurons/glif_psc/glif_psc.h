// NEST's glif_psc: the five generalised leaky integrators of the Allen Institute (Teeter et al. 2018), with
// an alpha current on each receptor port. Between spikes it is linear, and each step is integrated exactly. A
// mechanism that is switched off has coefficients that leave it without effect.
#pragma once

#include "engine/dynamics/neuron_model.h"
#include "engine/dynamics/neuron_task.h"

namespace spikehelm::dynamics {

struct GlifPsc {
  static constexpr uint32_t kMaxCurrents = 4;  // after-spike currents

  static constexpr Parameter kParameters[] = {
      {"V_m", "mV", -78.85},
      {"V_th", "mV", -51.68, kAnySign, Role::threshold},
      {"g", "nS", 9.43, kPositive},
      {"E_L", "mV", -78.85},
      {"C_m", "pF", 58.72, kPositive},
      {"t_ref", "ms", 3.75, kPositive, Role::refractory_period},
      {"V_reset", "mV", -78.85, kAnySign, Role::reset},
      {"spike_dependent_threshold", "", 0, kFraction, Role::flag},
      {"after_spike_currents", "", 0, kFraction, Role::flag},
      {"adapting_threshold", "", 0, kFraction, Role::flag},
      {"th_spike_add", "mV", 0.37},
      {"th_spike_decay", "1/ms", 0.009, kNotNegative},
      {"voltage_reset_fraction", "", 0.2, kFraction},
      {"voltage_reset_add", "mV", 18.51},
      {"th_voltage_index", "1/ms", 0.005},
      {"th_voltage_decay", "1/ms", 0.09, kNotNegative},
      {"threshold_spike", "mV", 0},
      {"threshold_voltage", "mV", 0},
      kTauMinus,
      {"asc_init", "pA", 2, {0, kMaxCurrents}, Role::list_length},
      {"ASCurrents_1", "pA", 0, kAnySign, Role::none, "asc_init"},
      {"ASCurrents_2", "pA", 0, kAnySign, Role::none, "asc_init"},
      {"ASCurrents_3", "pA", 0, kAnySign, Role::none, "asc_init"},
      {"ASCurrents_4", "pA", 0, kAnySign, Role::none, "asc_init"},
      {"asc_decay", "1/ms", 2, {0, kMaxCurrents}, Role::list_length},
      {"asc_decay_1", "1/ms", 0.003, kNotNegative, Role::none, "asc_decay"},
      {"asc_decay_2", "1/ms", 0.1, kNotNegative, Role::none, "asc_decay"},
      {"asc_decay_3", "1/ms", 0.1, kNotNegative, Role::none, "asc_decay"},
      {"asc_decay_4", "1/ms", 0.1, kNotNegative, Role::none, "asc_decay"},
      {"asc_amps", "pA", 2, {0, kMaxCurrents}, Role::list_length},
      {"asc_amps_1", "pA", -9.18, kAnySign, Role::none, "asc_amps"},
      {"asc_amps_2", "pA", -198.94, kAnySign, Role::none, "asc_amps"},
      {"asc_amps_3", "pA", 0, kAnySign, Role::none, "asc_amps"},
      {"asc_amps_4", "pA", 0, kAnySign, Role::none, "asc_amps"},
      {"asc_r", "", 2, {0, kMaxCurrents}, Role::list_length},
      {"asc_r_1", "", 1, kFraction, Role::none, "asc_r"},
      {"asc_r_2", "", 1, kFraction, Role::none, "asc_r"},
      {"asc_r_3", "", 1, kFraction, Role::none, "asc_r"},
      {"asc_r_4", "", 1, kFraction, Role::none, "asc_r"},
      {"tau_syn", "ms", 1, {0, kMaxPorts}, Role::list_length},
      {"tau_syn_1", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_2", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_3", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_4", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_5", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_6", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_7", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_8", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_9", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_10", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_11", "ms", 2, kPositive, Role::none, "tau_syn"},
      {"tau_syn_12", "ms", 2, kPositive, Role::none, "tau_syn"},
  };

  // `threshold` and `ASCurrents_sum` are kept only to be recorded.
  static constexpr Range kDerived = {1, 0};  // empty, as each step works such a variable out from the others
  static constexpr Variable kVariables[] = {
      {"V_m", "mV", "E_L"},
      {.name = "refractory_left", .unit = "steps", .allowed = kNotNegative},
      {.name = "threshold", .unit = "mV", .relative_to = "E_L", .allowed = kDerived},
      {"threshold_spike", "mV"},
      {"threshold_voltage", "mV"},
      {.name = "ASCurrents_sum", .unit = "pA", .allowed = kDerived},
      {"ASCurrents_1", "pA"},
      {"ASCurrents_2", "pA"},
      {"ASCurrents_3", "pA"},
      {"ASCurrents_4", "pA"}};
  static double jump(const NeuronParameters& parameters, uint32_t port);
  static constexpr Variable kChannelVariables[] = {{"I_syn", "pA"},
                                                   {.name = "dI_syn", .unit = "pA/ms", .jump = jump}};
  enum Row : uint32_t {
    kPotential,
    kRefractoryLeft,
    kThreshold,
    kSpikeThreshold,
    kVoltageThreshold,
    kCurrentSum,
    kFirstCurrent,
    kFirstPort = kFirstCurrent + kMaxCurrents,
  };
  static_assert(std::size(kVariables) == kFirstPort);

  // Potentials are relative to E_L, and a leak is expm1(-dt / tau).
  enum CurrentCoefficient : uint32_t { kCurrentLeak, kCurrentMean, kCurrentKept, kCurrentJump, kPerCurrent };
  enum PortCoefficient : uint32_t { kDecay, kCurrentGain, kSlopeGain, kPerPort };
  enum Coefficient : uint32_t {
    kSlopeJumps,  // one for each port
    kLeak = kSlopeJumps + kMaxPorts,
    kGain,  // what a current of 1 pA adds in a step
    kRestingThreshold,
    kRefractorySteps,
    kResetFraction,
    kResetOffset,
    kSpikeThresholdLeak,
    kSpikeThresholdKept,  // through the refractory period
    kSpikeThresholdJump,
    kVoltageThresholdLeak,
    kVoltageThresholdPerMv,
    kVoltageThresholdPerPa,
    kOfCurrents,
    kOfPorts = kOfCurrents + kMaxCurrents * kPerCurrent,
    kCoefficients = kOfPorts + kMaxPorts * kPerPort,
  };

  static void prepare(const NeuronParameters& parameters, double dt_ms, std::span<double> coefficients);
  static const char* check(const NeuronParameters& parameters);
  static Sensitivity sensitivity(const PopulationSummary& cells);

  static constexpr NeuronModel kModel{.name = "glif_psc",
                                      .parameters = kParameters,
                                      .variables = kVariables,
                                      .channel_variables = kChannelVariables,
                                      .channels = kMaxPorts,
                                      .first_receptor = 1,
                                      .coefficients = kCoefficients,
                                      .prepare = prepare,
                                      .input_coefficients = ((1U << kMaxPorts) - 1) << kSlopeJumps,
                                      .check = check,
                                      .update_cost = 8,
                                      .sensitivity = sensitivity};

  // Only the synaptic currents go on during the refractory period. The reset makes up for the others' decay.
  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    using Real = typename Neurons::Real;
    const Real left = n.get(kRefractoryLeft);
    const auto held = left > 0.0F;
    const Real synaptic_change = advance_ports(n);
    const Real current = n.current() + advance_currents(n, held);
    const Real before = n.get(kPotential);
    const Real change = before * n.coefficient(kLeak) + current * n.coefficient(kGain) + synaptic_change;
    const Real potential = n.flush(before + (held ? Real{} : change));

    Real of_spikes = n.get(kSpikeThreshold), of_voltage = n.get(kVoltageThreshold);
    const Real adaptation = of_voltage * n.coefficient(kVoltageThresholdLeak) +
                            before * n.coefficient(kVoltageThresholdPerMv) +
                            current * n.coefficient(kVoltageThresholdPerPa);
    of_voltage = n.flush(of_voltage + (held ? Real{} : adaptation));
    of_spikes = n.flush(of_spikes + (held ? Real{} : of_spikes * n.coefficient(kSpikeThresholdLeak)));
    const Real without_spikes = of_voltage + n.coefficient(kRestingThreshold);
    n.set(kPotential, potential);
    n.set(kVoltageThreshold, of_voltage);
    n.set(kRefractoryLeft, left - (held ? n.constant(1) : Real{}));

    const Real excess = held ? Real{} : potential - (of_spikes + without_spikes);
    if (const auto spiking = excess > 0.0F; n.fire(spiking)) {
      const Real raised = of_spikes * n.coefficient(kSpikeThresholdKept) + n.coefficient(kSpikeThresholdJump);
      of_spikes = spiking ? raised : of_spikes;
      reset(n, spiking, kPotential, before * n.coefficient(kResetFraction) + n.coefficient(kResetOffset));
      reset(n, spiking, kRefractoryLeft, n.coefficient(kRefractorySteps));
      for (uint32_t i = 0; i < kMaxCurrents; ++i) {
        const uint32_t row = kFirstCurrent + i, own = kOfCurrents + i * kPerCurrent;
        reset(n, spiking, row,
              n.get(row) * n.coefficient(own + kCurrentKept) + n.coefficient(own + kCurrentJump));
      }
    }
    n.set(kSpikeThreshold, of_spikes);
    n.set(kThreshold, of_spikes + without_spikes);
  }

 private:
  // Returns what the synaptic currents add to the potential.
  template <class Neurons>
  static SPIKEHELM_KERNEL typename Neurons::Real advance_ports(const Neurons& n) {
    typename Neurons::Real change{};
    for (uint32_t port = 0; port < n.channels(); ++port) {
      const uint32_t row = kFirstPort + 2 * port, own = kOfPorts + port * kPerPort;
      const auto current = n.get(row), decay = n.coefficient(own + kDecay);
      const auto slope = n.get(row + 1) + n.take_input(port) * n.coefficient(kSlopeJumps + port);
      change += current * n.coefficient(own + kCurrentGain) + slope * n.coefficient(own + kSlopeGain);
      n.set(row, n.flush((current + slope * n.dt_ms()) * decay));
      n.set(row + 1, n.flush(slope * decay));
    }
    return change;
  }

  // Returns the mean of the after-spike currents' sum over the step.
  template <class Neurons, class Mask>
  static SPIKEHELM_KERNEL typename Neurons::Real advance_currents(const Neurons& n, Mask held) {
    typename Neurons::Real sum{};
    for (uint32_t i = 0; i < kMaxCurrents; ++i) {
      const uint32_t row = kFirstCurrent + i, own = kOfCurrents + i * kPerCurrent;
      const auto current = n.get(row);
      if (!n.any(current != 0.0F)) continue;
      sum += current * n.coefficient(own + kCurrentMean);
      n.set(row, n.flush(held ? current : current + current * n.coefficient(own + kCurrentLeak)));
    }
    n.set(kCurrentSum, held ? n.get(kCurrentSum) : sum);
    return sum;
  }

  template <class Neurons, class Mask, class Real>
  static SPIKEHELM_KERNEL void reset(const Neurons& n, Mask spiking, uint32_t row, Real value) {
    n.set(row, spiking ? value : n.get(row));
  }
};

}  // namespace spikehelm::dynamics

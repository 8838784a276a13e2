// NEST's iaf_psc_alpha: a leaky integrator whose synaptic currents rise and fall as alpha functions.
#pragma once

#include <numbers>

#include "engine/dynamics/neurons/leaky.h"

namespace spikehelm::dynamics {

struct IafPscAlpha {
  static constexpr auto kParameters = leaky::parameters(Role::merges_channels);
  static double jump(const NeuronParameters& parameters, uint32_t channel) {
    return std::numbers::e / parameters[channel == 0 ? "tau_syn_ex" : "tau_syn_in"];
  }
  static constexpr Variable kChannelVariables[] = {{"I_syn", "pA"},
                                                   {.name = "dI_syn", .unit = "pA/ms", .jump = jump}};
  enum ChannelCoefficient : uint32_t { kDecay, kCurrentGain, kSlopeGain, kSlopeJump, kPerChannel };

  static void prepare(const NeuronParameters& parameters, double dt_ms, std::span<double> coefficients) {
    leaky::prepare_membrane(parameters, dt_ms, coefficients);
    std::span<double> own = coefficients.subspan(leaky::kMembraneCoefficients);
    for (const leaky::Propagator& channel : leaky::synaptic_propagators(parameters, dt_ms)) {
      own[kDecay] = channel.decay;
      own[kCurrentGain] = channel.current_gain;
      own[kSlopeGain] = channel.slope_gain;
      own[kSlopeJump] = std::numbers::e / channel.tau_ms;
      own = own.subspan(kPerChannel);
    }
  }

  static Sensitivity sensitivity(const PopulationSummary& cells) {
    return leaky::sensitivity(cells, std::numbers::e);
  }

  static constexpr NeuronModel kModel{
      .name = "iaf_psc_alpha",
      .parameters = kParameters,
      .variables = leaky::kVariables,
      .channel_variables = kChannelVariables,
      .channels = 2,
      .coefficients = leaky::kMembraneCoefficients + 2 * kPerChannel,
      .prepare = prepare,
      .input_coefficients = (1U << kSlopeJump | 1U << (kPerChannel + kSlopeJump))
                            << leaky::kMembraneCoefficients,
      .sensitivity = sensitivity};

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    const auto potential = n.get(leaky::kPotential);
    auto change = leaky::passive_change(n, potential);
#pragma GCC unroll 2
    for (uint32_t channel = 0; channel < Neurons::kChannels; ++channel) {
      const uint32_t row = leaky::kMembraneRows + 2 * channel;
      const uint32_t own = leaky::kMembraneCoefficients + channel * kPerChannel;
      const auto input = n.take_input(channel);
      const auto current = n.get(row);
      const auto slope = n.get(row + 1) + input * n.coefficient(own + kSlopeJump);
      change += current * n.coefficient(own + kCurrentGain) + slope * n.coefficient(own + kSlopeGain);
      n.set(row, n.flush((current + slope * n.dt_ms()) * n.coefficient(own + kDecay)));
      n.set(row + 1, n.flush(slope * n.coefficient(own + kDecay)));
    }
    leaky::integrate_and_fire(n, potential, change);
  }
};

}  // namespace spikehelm::dynamics

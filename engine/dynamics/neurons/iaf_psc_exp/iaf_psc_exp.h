// NEST's iaf_psc_exp: a leaky integrator whose synaptic currents jump and then decay exponentially.
#pragma once

#include "engine/dynamics/neurons/leaky.h"

namespace spikehelm::dynamics {

struct IafPscExp {
  static constexpr auto kParameters = leaky::parameters(Role::merges_channels);
  static double jump(const NeuronParameters& /*parameters*/, uint32_t /*channel*/) { return 1; }
  static constexpr Variable kChannelVariables[] = {{.name = "I_syn", .unit = "pA", .jump = jump}};
  enum ChannelCoefficient : uint32_t { kDecay, kCurrentGain, kPerChannel };

  static void prepare(const NeuronParameters& parameters, double dt_ms, std::span<double> coefficients) {
    leaky::prepare_membrane(parameters, dt_ms, coefficients);
    std::span<double> own = coefficients.subspan(leaky::kMembraneCoefficients);
    for (const leaky::Propagator& channel : leaky::synaptic_propagators(parameters, dt_ms)) {
      own[kDecay] = channel.decay;
      own[kCurrentGain] = channel.current_gain;
      own = own.subspan(kPerChannel);
    }
  }

  static Sensitivity sensitivity(const PopulationSummary& cells) { return leaky::sensitivity(cells, 1); }

  static constexpr NeuronModel kModel{.name = "iaf_psc_exp",
                                      .parameters = kParameters,
                                      .variables = leaky::kVariables,
                                      .channel_variables = kChannelVariables,
                                      .channels = 2,
                                      .coefficients = leaky::kMembraneCoefficients + 2 * kPerChannel,
                                      .prepare = prepare,
                                      .sensitivity = sensitivity};

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    const auto potential = n.get(leaky::kPotential);
    auto change = leaky::passive_change(n, potential);
#pragma GCC unroll 2
    for (uint32_t channel = 0; channel < Neurons::kChannels; ++channel) {
      const uint32_t row = leaky::kMembraneRows + channel;
      const uint32_t own = leaky::kMembraneCoefficients + channel * kPerChannel;
      const auto input = n.take_input(channel);
      const auto current = n.get(row) + input;
      change += current * n.coefficient(own + kCurrentGain);
      n.set(row, n.flush(current * n.coefficient(own + kDecay)));
    }
    leaky::integrate_and_fire(n, potential, change);
  }
};

}  // namespace spikehelm::dynamics

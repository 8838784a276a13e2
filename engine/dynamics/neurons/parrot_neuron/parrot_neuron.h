// NEST's parrot_neuron: it repeats each spike that arrives on port 0, and ignores those on port 1.
#pragma once

#include "engine/dynamics/neuron_fault.h"
#include "engine/dynamics/neuron_model.h"

namespace spikehelm::dynamics {

struct ParrotNeuron {
  static constexpr Parameter kParameters[] = {kTauMinus};

  // A back end emits each neuron that fires as often as this says.
  static constexpr Variable kVariables[] = {{.name = "spikes", .internal = true}};
  enum Row : uint32_t { kSpikes };

  static void prepare(const NeuronParameters& /*parameters*/, double /*dt_ms*/, std::span<double> /*none*/) {}

  // A float holds every count exactly.
  static Sensitivity sensitivity(const PopulationSummary& /*cells*/) { return {.loses_increments = false}; }

  static constexpr NeuronModel kModel{.name = "parrot_neuron",
                                      .parameters = kParameters,
                                      .variables = kVariables,
                                      .channels = 2,
                                      .first_receptor = 0,
                                      .weight_unit = "",
                                      .counts_spikes = true,
                                      .input_lag = 0,
                                      .prepare = prepare,
                                      .update_cost = 0.5,
                                      .sensitivity = sensitivity};

  template <class Neurons>
  static SPIKEHELM_KERNEL void step(const Neurons& n) {
    const auto spikes = n.take_input(0);
    n.take_input(1);
    n.set(kSpikes, spikes);
    const auto too_many = spikes > n.task.most_repeats;
    report_fault(n, too_many, FaultCause::too_many_spikes);
    n.fire((too_many ? n.constant(0) : spikes) > 0.0F);
  }
};

}  // namespace spikehelm::dynamics

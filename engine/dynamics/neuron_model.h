// A neuron is a struct in a folder of its own, with two static members: `kModel`, which is a NeuronModel, and
// `step`, a template over the NeuronLanes of neuron_step.h. CONTRIBUTING.md has a worked example.
#pragma once

#include <optional>
#include <string>

#include "engine/dynamics/sensitivity.h"
#include "engine/kernel/lanes.h"

namespace spikehelm::dynamics {

using NeuronParameters = ByParameter<double>;

struct NeuronModel {
  std::string_view name;

  // The order keys the random draws, so a new parameter goes last.
  std::span<const Parameter> parameters;

  // The rows of a tile's state, as checkpoints store them: `variables`, and then `channel_variables` once for
  // each input channel. The first is the membrane potential, which probes read.
  std::span<const Variable> variables, channel_variables;

  // Input is summed by channel. Positive weights go to the first, and negative ones to the last, unless the
  // channels are receptor ports. Each input then names its port, and the first has this number.
  uint32_t channels = 1;
  std::optional<uint32_t> first_receptor;
  std::string_view weight_unit = "pA";
  bool counts_spikes = false;  // whether each spike that arrives adds 1, whatever its weight

  // NEST adds the input that is due in step k to a synaptic current at the end of that step. With a lag of 1,
  // `step` gets it at the start of step k + 1, which is the same arithmetic and gives each spike one more
  // step to arrive. Input that moves the potential at once needs a lag of 0.
  uint32_t input_lag = 1;

  // Runs on the host, and works out the numbers that `step` reads from one neuron's parameters.
  uint32_t coefficients = 0;
  void (*prepare)(const NeuronParameters& parameters, double dt_ms, std::span<double> coefficients) = nullptr;

  // A bit for each coefficient that multiplies arriving input. NEST has applied it a step before we do, so
  // after a `set` it keeps its old value for one step.
  uint64_t input_coefficients = 0;

  // Optional. Says what is wrong with parameters that are each in range, or gives null.
  const char* (*check)(const NeuronParameters& parameters) = nullptr;

  // The time of one update, in those of an iaf_psc_exp. It guides the first placement.
  double update_cost = 1;

  Sensitivity (*sensitivity)(const PopulationSummary&) = [](const PopulationSummary&) {
    return Sensitivity{};
  };

  constexpr bool simulated() const { return !variables.empty(); }
  constexpr uint32_t state_rows(uint32_t channels_in_use) const {
    return static_cast<uint32_t>(variables.size() + channels_in_use * channel_variables.size());
  }
  constexpr bool has(Role role) const { return std::ranges::count(parameters, role, &Parameter::role) > 0; }

  // The first with this role or name. Null if there is none.
  const Parameter* find(Role role) const;
  const Parameter* find(std::string_view parameter) const;

  std::vector<std::string> parameter_names() const;
};

}  // namespace spikehelm::dynamics

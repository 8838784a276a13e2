// A synapse is a struct in a folder of its own, whose static member `kModel` is a SynapseModel. A plastic one
// also has the functions that synapse_step.h calls. CONTRIBUTING.md has a worked example.
#pragma once

#include <string>

#include "engine/dynamics/schema.h"

namespace spikehelm::dynamics {

using SynapseParameters = ByParameter<double>;

// The numbers that a plastic synapse's functions read. They are the same throughout a projection.
struct SynapseCoefficients {
  double values[6] = {};

  constexpr double& operator[](size_t i) { return values[i]; }
  constexpr double operator[](size_t i) const { return values[i]; }
  constexpr float single(size_t i) const { return static_cast<float>(values[i]); }
};

struct SynapseModel {
  std::string_view name;
  std::string_view alias;  // another of NEST's names for the same behaviour, if any

  // A weight has the unit that its target's NeuronModel names. The grid of steps limits a delay further.
  Parameter weight = {"weight", "", 1}, delay = {"delay", "ms", 1, kNotNegative};

  // Checkpoints know a parameter by its place, so a new one goes last.
  std::span<const Parameter> parameters;

  // What follows from the spikes of the source alone, and so is shared by its synapses of one delay.
  std::span<const Variable> variables;

  // Whether pairs of spikes change the weight. If so, the first variable is the trace of the source's spikes,
  // and the first coefficient is the rate per step at which it decays.
  bool learns = false;

  // Runs on the host.
  SynapseCoefficients (*prepare)(const SynapseParameters& parameters, double dt_ms) = nullptr;

  // Optional. Says what is wrong with parameters that are each in range, or gives null.
  const char* (*check)(const SynapseParameters& parameters) = nullptr;

  // Optional. The weights that a synapse may start with and can reach, in place of weight.allowed.
  Range (*weight_bounds)(const SynapseParameters& parameters) = nullptr;

  constexpr bool plastic() const { return !variables.empty(); }

  std::vector<std::string> parameter_names() const;
};

}  // namespace spikehelm::dynamics

// A synapse is a struct in a folder of its own, whose static member `kModel` is a SynapseModel.
#pragma once

#include "engine/dynamics/schema.h"

namespace spikehelm::dynamics {

// Both back ends add a synapse's weight to its target's input once its delay has passed. They keep no state
// for a synapse, so a model has neither variables nor a step.
struct SynapseModel {
  std::string_view name;
  std::string_view alias;  // another of NEST's names for the same behaviour, if any

  // A weight has the unit that its target's NeuronModel names. The grid of steps limits a delay further.
  Parameter weight, delay;
};

}  // namespace spikehelm::dynamics

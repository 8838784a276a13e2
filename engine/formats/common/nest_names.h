// What to tell a user who names a neuron model or a parameter that is not here. NEST has many whose names
// are close to ours and whose physics is not, so a near name must not be offered in their place.
#pragma once

#include "engine/dynamics/registry/registry.h"

namespace spikehelm {

// For a key that a neuron lacks: whether it is, in any letter case, the parameter of another of NEST's
// neurons, which may only look like one of its own.
bool is_other_nest_parameter(std::string_view key);

// Each gives the cause for refusing a name that the registry or the model lacks.
std::string unsupported_parameter(std::string_view key, const dynamics::NeuronModel& model);
std::string unsupported_neuron_model(std::string_view name);
std::string unsupported_synapse_model(std::string_view name);

}  // namespace spikehelm

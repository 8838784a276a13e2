// What to tell a user who names a neuron model or a parameter that is not here. NEST has many whose names
// are close to ours and whose physics is not, so a near name must not be offered in their place.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spikehelm {

// The keys of NeuronParameters.
const std::vector<std::string>& neuron_parameter_keys();

// Whether NEST has a neuron parameter of this name, in any letter case, that only looks like one of ours.
bool is_other_nest_parameter(std::string_view key);

// The cause for refusing `name`, which is none of `supported`.
std::string unsupported_neuron_model(std::string_view name, const std::vector<std::string>& supported);

}  // namespace spikehelm

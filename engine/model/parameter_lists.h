// Parameters that NEST takes as a list of numbers, such as tau_syn. A schema holds one as its length, which
// has the list's name, and then a parameter for each entry.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

// All the entries that the list can have. `list` must be an element of a schema.
std::span<const dynamics::Parameter> entries_of(const dynamics::Parameter& list);

// The lengths that a list has among a population's neurons.
Range list_lengths(const Population& population, const dynamics::Parameter& list);

// Whether `set` can change the parameter: it is no list's length, and no entry beyond the end of a list.
bool has_single_value(const Population& population, const dynamics::Parameter& parameter);

// Gives a parameter one value for each neuron, in the shortest form.
void assign_by_neuron(Population& population, std::string_view name, std::vector<double> values);

}  // namespace spikehelm

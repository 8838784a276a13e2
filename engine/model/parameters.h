// A population's parameters, read through the schema of its neuron model.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

// Null if the population leaves the parameter at its default.
const NeuronValue* given_value(const Population& population, std::string_view name);

// The given value, or else the default.
NeuronValue value_of(const Population& population, const dynamics::Parameter& parameter);

// Whether the parameter of this name is only the start of a state variable.
bool is_state(const dynamics::NeuronModel& neuron, std::string_view name);

// The parameter that `set` may change. Throws InputError if there is none, or if it has no effect.
const dynamics::Parameter& find_settable(const Population& population, const std::string& name);

// Whether the neurons may differ in a parameter that is more than the start of a state variable.
bool has_varied_parameters(const Population& population);

// The input channels that the population needs: its model's, or one if they behave alike.
uint32_t channels_in_use(const Population& population);

// Zero if its neurons have no refractory period.
double shortest_refractory_ms(const Population& population);

// The share of the neurons that is expected to fire in the first step.
double share_above_threshold(const Population& population);

// `drawn_synapses` says whether any that reach the population are drawn at random.
dynamics::Sensitivity sensitivity_of(const Population& population, double dt_ms, bool drawn_synapses);

}  // namespace spikehelm

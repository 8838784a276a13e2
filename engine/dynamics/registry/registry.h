// Looks up the models that models.h lists, for code that needs only their schemas.
#pragma once

#include "engine/dynamics/neuron_model.h"
#include "engine/dynamics/synapse_model.h"

namespace spikehelm::dynamics {

std::span<const NeuronModel* const> neuron_models();
std::span<const SynapseModel* const> synapse_models();

inline const NeuronModel* default_neuron_model() { return neuron_models().front(); }
inline const SynapseModel* default_synapse_model() { return synapse_models().front(); }
const NeuronModel* spike_source();

// Null if there is none of this name.
const NeuronModel* find_neuron_model(std::string_view name);
const SynapseModel* find_synapse_model(std::string_view name);

// The same for a name in our own code. Throws if there is none.
const NeuronModel* neuron_model(std::string_view name);

uint32_t place_in_registry(const NeuronModel* model);
uint32_t place_in_registry(const SynapseModel* model);

inline std::string name_of(const NeuronModel* model) { return std::string(model->name); }
inline std::string name_of(const SynapseModel* model) { return std::string(model->name); }

}  // namespace spikehelm::dynamics

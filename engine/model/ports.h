// Receptor ports: input channels that a projection or a Poisson train chooses by NEST's receptor_type.
#pragma once

#include "engine/model/checks.h"

namespace spikehelm {

// The fewest and the most ports that a neuron of the population has. Its model must have ports.
Range port_counts(const Population& population);

// The channel of a port that the population has. It is 0 for a neuron without ports.
inline uint32_t port_channel(const Population& target, std::optional<uint32_t> receptor) {
  return receptor.value_or(0) - target.neuron->first_receptor.value_or(0);
}

// Refuses a port that some neuron of the target lacks. As in NEST, input that names none goes to port 0.
void check_port(const Checker& check, std::string_view key, const Population& target,
                std::optional<uint32_t> receptor);

// The same, but listed synapses need the port only in the neurons that they reach.
void check_port(const Checker& check, const Population& target, const Projection& projection);

}  // namespace spikehelm

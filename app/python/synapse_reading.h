#pragma once

#include "app/python/columns.h"
#include "engine/network/backend.h"

namespace spikehelm::python {

// Appends a projection's synapses into these tiles, between node ids. The back end may be null, as for
// for_each_present_row().
void read_synapses(const Network& network, const Backend* backend, uint32_t projection,
                   std::span<const uint32_t> tiles, SynapseColumns& columns);

inline uint64_t node_id(const Population& population, uint32_t neuron) {
  return population.node_ids.empty() ? neuron : population.node_ids[neuron];
}

}  // namespace spikehelm::python

// What the user's own files call a population's neurons.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

inline const std::string& node_population_of(const Population& population) {
  return population.node_population.empty() ? population.name : population.node_population;
}

// The number of neurons whose node id is below `id`.
inline uint32_t neurons_below(const Population& population, uint64_t id) {
  if (population.node_ids.empty()) return std::min<uint64_t>(id, population.size);
  return std::ranges::lower_bound(population.node_ids, id) - population.node_ids.begin();
}

inline std::optional<uint32_t> neuron_with_id(const Population& population, uint64_t id) {
  const uint32_t neuron = neurons_below(population, id);
  if (neuron == population.size) return std::nullopt;
  const uint64_t found = population.node_ids.empty() ? neuron : population.node_ids[neuron];
  return found == id ? std::optional(neuron) : std::nullopt;
}

}  // namespace spikehelm

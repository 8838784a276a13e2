#include "engine/output/results/node_map.h"

#include <algorithm>

#include "engine/model/node_names.h"
#include "engine/output/results/layout.h"

namespace spikehelm::results {

NodeMap::NodeMap(const Model& model) {
  for (const Population& population : model.populations) {
    if (!population.simulated()) continue;
    add({population.name, population.size, parts_.size(), population.node_ids},
        node_population_of(population));
  }
}

void NodeMap::add(Part part, const std::string& node_population) {
  const auto [place, is_new] = by_name_.try_emplace(node_population, groups_.size());
  if (is_new) groups_.push_back({node_population, 0, part.order});
  Group& group = groups_[part.group = place->second];
  group.neurons += part.neurons;
  group.parts.push_back(parts_.size());
  parts_.push_back(std::move(part));
}

bool NodeMap::renames(const Group& group) const {
  return std::ranges::any_of(
      group.parts, [&](uint32_t p) { return parts_[p].name != group.name || !parts_[p].ids.empty(); });
}

bool NodeMap::find(const Group& group, uint64_t id, RecordedSpike& spike) const {
  for (const uint32_t p : group.parts) {
    const Part& part = parts_[p];
    const uint64_t neuron = part.ids.empty() ? id : std::ranges::lower_bound(part.ids, id) - part.ids.begin();
    if (neuron >= part.neurons || part.id_of(neuron) != id) continue;
    spike.population = p;
    spike.neuron = neuron;
    return true;
  }
  return false;
}

uint64_t NodeMap::id_limit(const Group& group) const {
  uint64_t limit = 0;
  for (const uint32_t p : group.parts) {
    if (parts_[p].neurons > 0) limit = std::max(limit, parts_[p].id_of(parts_[p].neurons - 1) + 1);
  }
  return limit;
}

uint64_t NodeMap::checksum(const Group& group) const {
  uint64_t sum = hash_bytes(group.name);
  for (const uint32_t p : group.parts)
    sum += checksum_of_row<uint64_t>(parts_[p].neurons, parts_[p].order, parts_[p].ids);
  return sum;
}

}  // namespace spikehelm::results

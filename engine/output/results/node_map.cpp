#include "engine/output/results/node_map.h"

#include <algorithm>

#include "engine/model/node_names.h"
#include "engine/output/results/layout.h"

namespace spikehelm::results {

NodeMap::NodeMap(const Model& model, const std::vector<RecordedVariable>& variables) {
  std::vector<const Population*> simulated;
  for (const Population& population : model.populations) {
    if (!population.simulated()) continue;
    add({{.name = population.name, .size = population.size, .node_ids = population.node_ids}, parts_.size()},
        node_population_of(population));
    simulated.push_back(&population);
  }
  std::vector<std::tuple<uint32_t, uint32_t, uint64_t, size_t>> recorded;  // report, group, node id, column
  for (const RecordedVariable& variable : variables) {
    for (size_t p = 0; p < parts_.size(); ++p) {
      if (!records(*simulated[p], variable.name)) continue;
      for (const uint32_t neuron : simulated[p]->recorded_neurons)
        recorded.emplace_back(reports_.size(), parts_[p].group, parts_[p].id_of(neuron), recorded.size());
    }
    reports_.push_back({variable, std::vector<std::vector<uint64_t>>(groups_.size())});
  }
  std::ranges::sort(recorded);
  columns_.resize(recorded.size());
  for (const auto& [report, group, id, column] : recorded) {
    std::vector<uint64_t>& ids = reports_[report].ids[group];
    columns_[column] = {report, group, static_cast<uint32_t>(ids.size())};
    ids.push_back(id);
  }
}

void NodeMap::add(Part part, const std::string& node_population) {
  const auto [place, is_new] = by_name_.try_emplace(node_population, groups_.size());
  if (is_new) groups_.push_back({node_population, 0, part.order});
  Group& group = groups_[part.group = place->second];
  group.neurons += part.size;
  part.first_neuron = std::exchange(neurons_, neurons_ + part.size);
  group.parts.push_back(parts_.size());
  parts_.push_back(std::move(part));
}

bool NodeMap::renames(const Group& group) const {
  return std::ranges::any_of(
      group.parts, [&](uint32_t p) { return parts_[p].name != group.name || !parts_[p].node_ids.empty(); });
}

bool NodeMap::find(const Group& group, uint64_t id, RecordedSpike& spike) const {
  for (const uint32_t p : group.parts) {
    const std::optional<uint32_t> neuron = neuron_with_id(parts_[p], id);
    if (!neuron) continue;
    spike.population = p;
    spike.neuron = *neuron;
    return true;
  }
  return false;
}

uint64_t NodeMap::id_limit(const Group& group) const {
  uint64_t limit = 0;
  for (const uint32_t p : group.parts) {
    if (parts_[p].size > 0) limit = std::max(limit, parts_[p].id_of(parts_[p].size - 1) + 1);
  }
  return limit;
}

uint64_t NodeMap::checksum(const Group& group) const {
  uint64_t sum = hash_bytes(group.name);
  for (const uint32_t p : group.parts)
    sum += checksum_of_row<uint64_t>(parts_[p].size, parts_[p].order, parts_[p].node_ids);
  return sum;
}

}  // namespace spikehelm::results

#include "engine/schedule/probes.h"

#include "engine/model/counts.h"

namespace spikehelm {
namespace {

ProbedNeuron find_neuron(const Model& model, const command::Probe& probe) {
  const std::vector<uint32_t> targets = find_targets(model, probe.population);
  const Population& population = model.populations[targets[0]];
  if (targets.size() > 1)
    refuse("{} is an area; name a population, such as {}", in_quotes(probe.population),
           in_quotes(population.name));
  if (probe.neuron >= population.size)
    refuse("{} has {} neurons, counted from 0", in_quotes(population.name), population.size);
  return {targets[0], probe.neuron};
}

}  // namespace

Probes::Probes(const Network& network) : network_(network), recorded_(recorded_count(network.model())) {}

std::vector<Watched> Probes::apply(const command::Probe& probe) {
  if (probe.population.empty()) {
    picked_.clear();
  } else if (const ProbedNeuron neuron = find_neuron(network_.model(), probe); !probe.on) {
    std::erase(picked_, neuron);
  } else if (std::ranges::find(picked_, neuron) == picked_.end()) {
    if (picked_.size() == kMostProbes)
      refuse("{} neurons are probed, which is the limit; try 'probe off'", kMostProbes);
    picked_.push_back(neuron);
  }

  std::vector<Watched> watched;
  columns_.clear();
  for (const auto& [population, neuron] : picked_) {
    const std::vector<uint32_t>& recorded = network_.model().populations[population].recorded_neurons;
    const auto found = std::ranges::find(recorded, neuron);
    columns_.push_back(found != recorded.end()
                           ? network_.population(population).first_recorded + (found - recorded.begin())
                           : recorded_ + watched.size());
    if (found == recorded.end()) watched.push_back({population, neuron, columns_.back()});
  }
  return watched;
}

std::vector<float> Probes::share_out(const std::vector<Potential>& potentials, Step begin, Step end,
                                     Frame& frame) const {
  const size_t width = recorded_ + picked_.size();
  std::vector<float> table((end - begin) * width), recorded;
  for (const Potential& each : potentials) table[(each.step - begin - 1) * width + each.column] = each.mv;
  frame.probes = picked_;
  for (size_t row = 0; row < table.size(); row += width) {
    recorded.insert(recorded.end(), table.data() + row, table.data() + row + recorded_);
    for (const uint32_t column : columns_) frame.potentials.push_back(table[row + column]);
  }
  return recorded;
}

}  // namespace spikehelm

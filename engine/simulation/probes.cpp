#include "engine/simulation/probes.h"

#include "engine/model/node_names.h"
#include "engine/model/variables.h"
#include "engine/network/tile_probes.h"
#include "engine/protocol/command.h"

namespace spikehelm {
namespace {

ProbedNeuron find_neuron(const Model& model, const std::string& population, uint64_t id) {
  const std::vector<uint32_t> candidates = find_probed_populations(model, population);
  const std::string name = in_quotes(population);
  const Population& first = model.populations[candidates[0]];
  if (candidates.size() > 1 && node_population_of(first) != population)
    refuse("{} is an area; name a population, such as {}", name, in_quotes(first.name));
  for (const uint32_t p : candidates) {
    const std::optional<uint32_t> index = neuron_with_id(model.populations[p], id);
    if (!index) continue;
    if (!model.populations[p].simulated())
      refuse("node {} of {} only replays input spikes, and has no potential", id, name);
    if (model.populations[p].neuron->counts_spikes)
      refuse("neuron {} of {} is a parrot, and has no potential", id, name);
    return {p, *index};
  }
  if (candidates.size() > 1) refuse("{} has no node with the id {}", name, id);
  if (first.node_ids.empty()) refuse("{} has {} neurons, counted from 0", in_quotes(first.name), first.size);
  refuse("{} has no node with the id {}; its ids run from {} to {}", name, id, first.node_ids.front(),
         first.node_ids.back());
}

}  // namespace

std::vector<uint32_t> find_probed_populations(const Model& model, const std::string& name) {
  std::vector<uint32_t> parts;
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    if (node_population_of(model.populations[p]) == name) parts.push_back(p);
  }
  return parts.empty() ? find_targets(model, name) : parts;
}

ProbedNeuron find_probe(const Network& network, const std::string& population, uint64_t id,
                        const std::string& variable) {
  ProbedNeuron probe = find_neuron(network.model(), population, id);
  const Population& cells = network.model().populations[probe.population];
  const StateVariable wanted =
      find_variable(cells, variable.empty() ? kPotentialName : std::string_view(variable));
  const std::vector<StateVariable> readable = probed_variables(network, probe.population);
  probe.variable = std::ranges::find(readable, wanted.name, &StateVariable::name) - readable.begin();
  if (probe.variable == readable.size()) throw InputError(explain_merged_channels(cells, wanted));
  return probe;
}

Probes::Probes(const Network& network) : network_(network), recorded_(recorded_columns(network.model())) {}

void Probes::set(const std::string& population, uint64_t id, const std::string& variable, bool on) {
  if (const ProbedNeuron neuron = find_probe(network_, population, id, variable); !on) {
    std::erase_if(picked_, [&](const ProbedNeuron& each) {
      return each == ProbedNeuron{neuron.population, neuron.neuron,
                                  variable.empty() ? each.variable : neuron.variable};
    });
  } else if (std::ranges::find(picked_, neuron) == picked_.end()) {
    if (picked_.size() == kMostProbes)
      refuse("{} neurons are probed, which is the limit; try 'probe off'", kMostProbes);
    picked_.push_back(neuron);
  }
}

void Probes::pick(std::vector<ProbedNeuron> neurons) {
  picked_ = std::move(neurons);
  std::erase_if(picked_, [&](const ProbedNeuron& each) {
    return each.variable >= probed_variables(network_, each.population).size();
  });
}

std::vector<Watched> Probes::watched() {
  std::vector<Watched> watched;
  columns_.clear();
  for (const auto& [population, neuron, variable] : picked_) {
    const std::vector<uint32_t>& recorded = network_.model().populations[population].recorded_neurons;
    const auto found = variable == 0 ? std::ranges::find(recorded, neuron) : recorded.end();
    columns_.push_back(found != recorded.end()
                           ? network_.population(population).first_recorded + (found - recorded.begin())
                           : recorded_ + watched.size());
    if (found == recorded.end()) watched.push_back({population, neuron, columns_.back(), variable});
  }
  return watched;
}

void Probes::gather(std::vector<Potential>& own, const Communicator& world, Step begin, Step end,
                    Frame& frame) const {
  if (picked_.empty()) return;
  std::vector<Potential> probed;
  for (const Potential& each : own) {
    const uint32_t probe = std::ranges::find(columns_, each.column) - columns_.begin();
    if (probe < columns_.size()) probed.push_back({each.step, probe, each.mv});
  }
  std::erase_if(own, [&](const Potential& each) { return each.column >= recorded_; });
  frame.potentials.resize((end - begin) * picked_.size());
  for (const Potential& each : world.gather<Potential>(probed))
    frame.potentials[(each.step - begin - 1) * picked_.size() + each.column] = each.mv;
  frame.probes = picked_;
  for (const auto& [population, neuron, variable] : picked_) {
    const std::vector<uint64_t>& ids = network_.model().populations[population].node_ids;
    if (!ids.empty() && ids[neuron] != neuron) frame.probe_ids.push_back({population, neuron, ids[neuron]});
  }
}

}  // namespace spikehelm

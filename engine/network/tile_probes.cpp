#include "engine/network/tile_probes.h"

#include "engine/model/parameters.h"

namespace spikehelm {
namespace {

using dynamics::Reading;

class ProbeMaker {
 public:
  ProbeMaker(const Network& network, uint32_t tile)
      : network_(network),
        tile_(tile),
        span_(network.tiles()[tile]),
        neuron_(*network.model().populations[span_.population].neuron) {}

  // It passes over a neuron of another tile.
  void add(uint32_t neuron, const StateVariable& variable, bool late, uint32_t column) {
    const uint32_t index = network_.place_of(span_.population, neuron) - span_.first;
    if (index >= span_.size) return;
    const auto add_term = [&](size_t row, Reading::Kind kind, double offset, double factor) {
      probes_.push_back({{index, static_cast<uint16_t>(row), kind}, column, offset, factor});
    };
    const Reading::Kind of_state = late ? Reading::kStateBefore : Reading::kStateAfter;
    if (!variable.of_channels)
      add_term(variable.row, of_state, values_of(variable.schema->relative_to)[index], 1);
    for (uint32_t channel = 0; channel < network_.population(span_.population).channels; ++channel) {
      if (variable.channel.value_or(channel) != channel) continue;
      if (variable.of_channels)
        add_term(variable.row + channel * neuron_.channel_variables.size(), of_state, 0, 1);
      if (!is_read_late(neuron_, variable)) continue;
      add_term(channel, neuron_.first_receptor ? Reading::kPortInput : Reading::kInput, 0,
               variable.schema->jump(parameters_of(index), channel));
    }
  }

  std::vector<TileProbe> finish() && {
    std::ranges::stable_sort(probes_, {}, [](const TileProbe& probe) { return probe.reading.index; });
    return std::move(probes_);
  }

 private:
  const std::vector<double>& values_of(std::string_view parameter) {
    const auto [entry, is_new] = values_.try_emplace(parameter);
    if (is_new) entry->second = values_in(network_, tile_, parameter);
    return entry->second;
  }

  dynamics::NeuronParameters parameters_of(uint32_t index) {
    dynamics::NeuronParameters parameters{neuron_.parameters};
    for (const dynamics::Parameter& each : neuron_.parameters)
      parameters.values.push_back(values_of(each.name)[index]);
    return parameters;
  }

  const Network& network_;
  uint32_t tile_;
  Tile span_;
  const dynamics::NeuronModel& neuron_;
  std::map<std::string_view, std::vector<double>> values_;
  std::vector<TileProbe> probes_;
};

void add_recorded_variables(const Model& model, uint32_t p, ProbeMaker& maker) {
  uint32_t column = 0;
  for (const RecordedVariable& recorded : recorded_variables(model)) {
    for (const Population& population : model.populations) {
      if (!records(population, recorded.name)) continue;
      if (&population != &model.populations[p] || recorded.name == kPotentialName) {
        column += population.recorded_neurons.size();
        continue;
      }
      const StateVariable variable = find_variable(population, recorded.name);
      for (const uint32_t neuron : population.recorded_neurons)
        maker.add(neuron, variable, recorded.late, column++);
    }
  }
}

}  // namespace

std::vector<StateVariable> probed_variables(const Network& network, uint32_t population) {
  const Population& cells = network.model().populations[population];
  if (!network.population(population).plastic_incoming.empty()) return possible_variables(cells);
  return state_variables(*cells.neuron, channels_in_use(cells));
}

std::vector<TileProbe> make_probes(const Network& network, uint32_t tile, std::span<const Watched> watched) {
  const uint32_t p = network.tiles()[tile].population;
  const Population& population = network.model().populations[p];
  if (population.recorded_neurons.empty() && std::ranges::count(watched, p, &Watched::population) == 0)
    return {};
  const std::vector<StateVariable> variables = probed_variables(network, p);
  ProbeMaker maker(network, tile);
  uint32_t column = network.population(p).first_recorded;
  for (const uint32_t neuron : population.recorded_neurons)
    maker.add(neuron, variables.at(0), false, column++);
  if (!population.recorded_variables.empty()) add_recorded_variables(network.model(), p, maker);
  for (const Watched& each : watched) {
    if (each.population != p) continue;
    const StateVariable& variable = variables.at(each.variable);
    maker.add(each.neuron, variable, is_read_late(*population.neuron, variable), each.column);
  }
  return std::move(maker).finish();
}

uint64_t probes_per_neuron(const Network& network, uint32_t population) {
  const size_t variables = network.model().populations[population].recorded_variables.size();
  return 1 + variables * 2 * network.population(population).channels;
}

void add_values(std::span<const TileProbe> probes, const float* readings, Step step,
                std::vector<Potential>& values) {
  for (size_t i = 0; i < probes.size();) {
    const uint32_t column = probes[i].column;
    double sum = 0;
    for (; i < probes.size() && probes[i].column == column; ++i)
      sum += probes[i].offset + probes[i].factor * readings[i];
    values.push_back({step, column, static_cast<float>(sum)});
  }
}

}  // namespace spikehelm

#include "engine/model/variables.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/model/counts.h"
#include "engine/model/parameters.h"

namespace spikehelm {
namespace {

using dynamics::NeuronModel;

bool may_merge(const NeuronModel& neuron) { return neuron.has(dynamics::Role::merges_channels); }

std::string name_in_channel(const NeuronModel& neuron, std::string_view name, uint32_t channel) {
  if (neuron.first_receptor) return fmt::format("{}_{}", name, *neuron.first_receptor + channel);
  return fmt::format("{}_{}", name, channel == 0 ? "ex" : "in");
}

}  // namespace

std::vector<StateVariable> state_variables(const NeuronModel& neuron, uint32_t channels) {
  std::vector<StateVariable> all;
  if (!neuron.simulated() || neuron.variables[0].name != kPotentialName) return all;
  uint32_t row = 0;
  for (const dynamics::Variable& each : neuron.variables)
    all.push_back({std::string(each.name), &each, row++});
  const bool are_apart = channels > 1 || neuron.first_receptor;
  for (const dynamics::Variable& each : neuron.channel_variables) {
    if (!are_apart || each.unit.starts_with("pA")) all.push_back({std::string(each.name), &each, row, true});
    for (uint32_t channel = 0; are_apart && channel < channels; ++channel)
      all.push_back({name_in_channel(neuron, each.name, channel), &each, row, true, channel});
    ++row;
  }
  std::erase_if(all, [](const StateVariable& each) { return each.schema->internal; });
  return all;
}

std::vector<StateVariable> possible_variables(const Population& population) {
  const NeuronModel& neuron = *population.neuron;
  return state_variables(neuron, may_merge(neuron) ? neuron.channels : channels_in_use(population));
}

StateVariable find_variable(const Population& population, std::string_view name) {
  const std::vector<StateVariable> all = possible_variables(population);
  auto found = std::ranges::find(all, name, &StateVariable::name);
  if (found == all.end())
    found =
        std::ranges::find(all, to_lower(name), [](const StateVariable& each) { return to_lower(each.name); });
  if (found != all.end()) return *found;
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &StateVariable::name);
  refuse("the neurons of {} are {}, which has no variable {}; it has {}", in_quotes(population.name),
         population.neuron->name, in_quotes(name), names.empty() ? "none" : join(names));
}

std::optional<StateVariable> find_settable_variable(const Population& population, std::string_view name) {
  if (population.neuron->find(name) != nullptr) return std::nullopt;
  const std::vector<StateVariable> all = possible_variables(population);
  const auto found = std::ranges::find(all, name, &StateVariable::name);
  return found == all.end() ? std::nullopt : std::optional(*found);
}

bool is_read_late(const NeuronModel& neuron, const StateVariable& variable) {
  return neuron.input_lag > 0 && variable.schema->jump != nullptr;
}

bool records_one_channel(const Population& population) {
  if (population.recorded_variables.empty()) return false;
  return std::ranges::any_of(
      state_variables(*population.neuron, population.neuron->channels),
      [&](const StateVariable& each) { return each.channel && records(population, each.name); });
}

bool merges_channels(const Model& model, uint32_t population) {
  const Population& cells = model.populations[population];
  return may_merge(*cells.neuron) && channels_in_use(cells) == 1 &&
         std::ranges::none_of(model.projections, [&](const Projection& each) {
           return each.target == population && each.synapse->plastic() && synapse_count(model, each) > 0;
         });
}

void add_recorded_variable(Population& population, std::string_view name) {
  const StateVariable variable = find_variable(population, name);
  if (records(population, variable.name)) return;
  std::vector<std::string>& names = population.recorded_variables;
  names.insert(std::ranges::upper_bound(names, variable.name), variable.name);
}

std::string explain_merged_channels(const Population& population, const StateVariable& variable) {
  return fmt::format(
      "{} has equal synaptic time constants, so it holds only the sum {} of its two currents; to keep them "
      "apart, name {} under record_variables in a model file",
      in_quotes(population.name), variable.schema->name, variable.name);
}

std::vector<RecordedVariable> recorded_variables(const Model& model) {
  if (recorded_count(model) == 0) return {};
  std::map<std::string, RecordedVariable> others;
  for (const Population& population : model.populations) {
    for (const std::string& name : population.recorded_variables) {
      const StateVariable variable = find_variable(population, name);
      RecordedVariable& entry =
          others.try_emplace(name, RecordedVariable{name, std::string(variable.schema->unit)}).first->second;
      entry.late = entry.late || is_read_late(*population.neuron, variable);
    }
  }
  std::vector<RecordedVariable> all = {{std::string(kPotentialName), "mV"}};
  for (const auto& [name, variable] : others) all.push_back(variable);
  return all;
}

bool records(const Population& population, std::string_view variable) {
  return variable == kPotentialName || std::ranges::count(population.recorded_variables, variable) > 0;
}

uint64_t recorded_columns(const Model& model) {
  uint64_t columns = 0;
  for (const Population& population : model.populations)
    columns += population.recorded_neurons.size() * (1 + population.recorded_variables.size());
  return columns;
}

}  // namespace spikehelm

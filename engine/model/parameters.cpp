#include "engine/model/parameters.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/model/currents.h"
#include "engine/model/distribution.h"
#include "engine/model/parameter_lists.h"
#include "engine/model/poisson_rate.h"
#include "engine/model/ports.h"
#include "engine/model/variables.h"

namespace spikehelm {

using dynamics::Parameter;
using dynamics::Role;

const NeuronValue* given_value(const Population& population, std::string_view name) {
  const auto found = population.params.find(name);
  return found == population.params.end() ? nullptr : &found->second;
}

NeuronValue value_of(const Population& population, const Parameter& parameter) {
  const NeuronValue* given = given_value(population, parameter.name);
  return given != nullptr ? *given : NeuronValue(parameter.default_value);
}

bool is_state(const dynamics::NeuronModel& neuron, std::string_view name) {
  return std::ranges::count(neuron.variables, name, &dynamics::Variable::name) > 0;
}

const dynamics::Parameter& find_settable(const Population& population, const std::string& name) {
  const dynamics::Parameter* parameter = population.neuron->find(name);
  if (parameter == nullptr) {
    refuse("the neurons of {} are {}, which has no {}; {}", in_quotes(population.name),
           population.neuron->name, in_quotes(name), suggest(name, population.neuron->parameter_names()));
  }
  if (parameter->role == Role::ignored)
    refuse("{} has no effect on the {} of {}", name, population.neuron->name, in_quotes(population.name));
  if (parameter->role == Role::list_length)
    refuse("{} is a list, whose length stays; set one entry, such as {}", name,
           entries_of(*parameter)[0].name);
  if (!has_single_value(population, *parameter))
    refuse("the {} of {} is too short to have {}", parameter->list, in_quotes(population.name), name);
  return *parameter;
}

bool has_varied_parameters(const Population& population) {
  return std::ranges::any_of(population.params, [&](const auto& given) {
    return !std::holds_alternative<double>(given.second) && !is_state(*population.neuron, given.first);
  });
}

uint32_t channels_in_use(const Population& population) {
  const dynamics::NeuronModel& model = *population.neuron;
  if (model.first_receptor) return std::max(static_cast<uint32_t>(port_counts(population).high), 1U);
  const Parameter* first = model.find(Role::merges_channels);
  if (first == nullptr || records_one_channel(population)) return model.channels;
  const NeuronValue value = value_of(population, *first);
  const bool alike = std::ranges::all_of(model.parameters, [&](const Parameter& other) {
    return other.role != Role::merges_channels || value_of(population, other) == value;
  });
  // Each parameter has its own draws, so equal distributions give unequal values.
  return alike && !std::holds_alternative<Distribution>(value) ? 1 : model.channels;
}

double shortest_refractory_ms(const Population& population) {
  const Parameter* period = population.neuron->find(Role::refractory_period);
  return period != nullptr ? value_range(value_of(population, *period)).low : 0;
}

double share_above_threshold(const Population& population) {
  const dynamics::NeuronModel& model = *population.neuron;
  if (!model.has(Role::threshold) || model.find(model.variables[0].name) == nullptr) return 0;
  const NeuronValue thresholds = value_of(population, *model.find(Role::threshold));
  const NeuronValue start = value_of(population, *model.find(model.variables[0].name));
  if (!std::holds_alternative<double>(thresholds)) return 0;
  const auto is_above = [&](double mv) { return mv > std::get<double>(thresholds); };
  if (const auto* mv = std::get_if<double>(&start)) return is_above(*mv) ? 1 : 0;
  if (const auto* list = std::get_if<std::vector<double>>(&start))
    return static_cast<double>(std::ranges::count_if(*list, is_above)) / std::max(population.size, 1U);
  double low = 0, high = 1;
  for (int halving = 0; halving < 14; ++halving) {
    const double middle = (low + high) / 2;
    (is_above(quantile(std::get<Distribution>(start), middle)) ? high : low) = middle;
  }
  return 1 - high;
}

dynamics::Sensitivity sensitivity_of(const Population& population, double dt_ms, bool drawn_synapses) {
  if (!population.simulated() || population.size == 0)
    return {.loses_increments = false, .distance_mv = std::numeric_limits<double>::infinity()};
  dynamics::PopulationSummary summary{population.size, dt_ms, {population.neuron->parameters}};
  for (const Parameter& parameter : population.neuron->parameters) {
    const auto* list = std::get_if<std::vector<double>>(given_value(population, parameter.name));
    summary.parameters.values.push_back(
        {value_range(value_of(population, parameter)), list != nullptr ? *list : std::span<const double>()});
  }
  // Noise allows cheaper numbers, so only the noise that is always there counts.
  for (const PoissonDrive& drive : population.poisson)
    summary.poisson.push_back({rate_range(drive).low, drive.weight});
  for (const Current& current : population.currents)
    std::ranges::copy(levels_of(current), std::back_inserter(summary.step_currents_pa));
  summary.random_input =
      drawn_synapses ||
      std::ranges::any_of(summary.poisson,
                          [](const auto& each) { return each.rate_hz * each.weight != 0; }) ||
      std::ranges::any_of(population.currents, [](const Current& each) { return each.std_pa > 0; });
  return population.neuron->sensitivity(summary);
}

}  // namespace spikehelm

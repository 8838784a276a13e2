#include "engine/model/parameter_lists.h"

#include "engine/model/distribution.h"
#include "engine/model/parameters.h"

namespace spikehelm {

using dynamics::Parameter;

std::span<const Parameter> entries_of(const Parameter& list) {
  return {&list + 1, static_cast<size_t>(list.allowed.high)};
}

Range list_lengths(const Population& population, const Parameter& list) {
  const NeuronValue lengths = value_of(population, list);
  return population.size > 0 || std::holds_alternative<double>(lengths) ? value_range(lengths) : Range{};
}

bool has_single_value(const Population& population, const Parameter& parameter) {
  if (parameter.list.empty()) return parameter.role != dynamics::Role::list_length;
  const Parameter& list = *population.neuron->find(parameter.list);
  return static_cast<double>(&parameter - &list) <= list_lengths(population, list).high;
}

void assign_by_neuron(Population& population, std::string_view name, std::vector<double> values) {
  if (values.empty()) return;
  const bool alike = std::ranges::count(values, values[0]) == std::ssize(values);
  population.params[std::string(name)] = alike ? NeuronValue(values[0]) : NeuronValue(std::move(values));
}

}  // namespace spikehelm

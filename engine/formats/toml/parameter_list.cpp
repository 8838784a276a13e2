// A parameter that is a list, such as tau_syn: one list for all neurons, or a list of one list for each.
#include "engine/formats/toml/sections.h"
#include "engine/model/checks.h"
#include "engine/model/parameter_lists.h"

namespace spikehelm {
namespace {

using dynamics::Parameter;

std::span<const TomlValue> checked_entries(const TomlValue& given, const Parameter& list) {
  const size_t length = given.list().size(), most = entries_of(list).size();
  if (length > most) given.refuse("{} has {} entries, and the limit is {}", list.name, length, most);
  return given.items;
}

std::string entry_name(const Parameter& list, size_t i) {
  return fmt::format("entry {} of {}", i + 1, list.name);
}

void read_by_neuron(const TomlValue& given, const Parameter& list, Population& population) {
  if (given.items.size() != population.size)
    given.refuse("{} has {} lists for {} neurons", list.name, given.items.size(), population.size);
  std::vector<double> lengths;
  lengths.reserve(given.items.size());
  for (const TomlValue& own : given.items)
    lengths.push_back(static_cast<double>(checked_entries(own, list).size()));
  for (size_t i = 0; i < static_cast<size_t>(std::ranges::max(lengths)); ++i) {
    const Parameter& entry = entries_of(list)[i];
    std::vector<double> values;
    for (const TomlValue& own : given.items) {
      values.push_back(i < own.items.size() ? own.items[i].number() : entry.default_value);
      if (!within(values.back(), entry.allowed))
        Checker(own.place()).number(entry_name(list, i), values.back(), entry.allowed);
    }
    assign_by_neuron(population, entry.name, std::move(values));
  }
  assign_by_neuron(population, list.name, std::move(lengths));
}

}  // namespace

void read_parameter_list(const TomlValue& given, const Parameter& list, Population& population) {
  const auto is_list = [](const TomlValue& item) { return item.kind == TomlValue::Kind::list; };
  if (std::ranges::any_of(given.list(), is_list)) return read_by_neuron(given, list, population);
  const std::span<const TomlValue> items = checked_entries(given, list);
  population.params.emplace(list.name, static_cast<double>(items.size()));
  for (size_t i = 0; i < items.size(); ++i) {
    const Parameter& entry = entries_of(list)[i];
    const NeuronValue& value = population.params[std::string(entry.name)] = read_neuron_value(items[i]);
    Checker(items[i].place()).neuron_value(entry_name(list, i), value, population.size, entry.allowed);
  }
}

}  // namespace spikehelm

#include "engine/model/parameter_checks.h"

#include <cmath>

#include "engine/base/hash.h"
#include "engine/model/parameters.h"

namespace spikehelm {
namespace {

// Up to this many drawn parameters, every combination of their extremes is tried. Beyond, as many are picked
// by chance. A rule relates only a few parameters, so these still cover their combinations.
constexpr size_t kExhaustive = 8;

void check_flag(const Checker& check, std::string_view name, const NeuronValue& value) {
  if (std::holds_alternative<Distribution>(value))
    check.refuse("{} is true or false, and cannot be drawn", name);
  const auto* list = std::get_if<std::vector<double>>(&value);
  for (const double each : list != nullptr ? *list : std::vector{std::get<double>(value)}) {
    if (each != 0 && each != 1) check.refuse("{} is {}, and must be true (1) or false (0)", name, each);
  }
}

void check_length(const Checker& check, std::string_view name, const NeuronValue& value) {
  if (std::holds_alternative<Distribution>(value)) check.refuse("the length of {} cannot be drawn", name);
  const auto* list = std::get_if<std::vector<double>>(&value);
  for (const double each : list != nullptr ? *list : std::vector{std::get<double>(value)}) {
    if (each != std::floor(each)) check.refuse("{} cannot have {} entries", name, each);
  }
}

void check_by_model(const Checker& check, const Population& population) {
  const dynamics::NeuronModel& model = *population.neuron;
  dynamics::NeuronParameters parameters{model.parameters, {}};
  std::vector<std::pair<size_t, const std::vector<double>*>> listed;
  std::vector<std::pair<size_t, Range>> drawn;
  for (const dynamics::Parameter& parameter : model.parameters) {
    const NeuronValue* given = given_value(population, parameter.name);
    const size_t place = parameters.values.size();
    const auto* number = std::get_if<double>(given);
    parameters.values.push_back(number != nullptr ? *number : parameter.default_value);
    if (const auto* list = std::get_if<std::vector<double>>(given)) listed.emplace_back(place, list);
    if (std::get_if<Distribution>(given) != nullptr) drawn.emplace_back(place, value_range(*given));
  }
  for (uint32_t neuron = 0; neuron < (listed.empty() ? 1 : population.size); ++neuron) {
    for (const auto& [place, list] : listed) parameters.values[place] = (*list)[neuron];
    for (uint64_t corner = 0; corner < uint64_t{1} << std::min(drawn.size(), kExhaustive); ++corner) {
      for (size_t d = 0; d < drawn.size(); ++d) {
        const uint64_t high = drawn.size() <= kExhaustive ? corner >> d : hash_words(corner, d);
        parameters.values[drawn[d].first] = high % 2 == 1 ? drawn[d].second.high : drawn[d].second.low;
      }
      const char* problem = model.check(parameters);
      if (problem == nullptr) continue;
      check.refuse("{}{}{}", problem, listed.empty() ? "" : fmt::format(" (neuron {})", neuron),
                   drawn.empty() ? "" : "; this holds for all values that can be drawn");
    }
  }
}

}  // namespace

void check_parameters_together(const Checker& check, const Population& population) {
  for (const dynamics::Parameter& parameter : population.neuron->parameters) {
    if (parameter.role == dynamics::Role::flag)
      check_flag(check, parameter.name, value_of(population, parameter));
    if (parameter.role == dynamics::Role::list_length)
      check_length(check, parameter.name, value_of(population, parameter));
  }
  if (population.size > 0 && population.neuron->check != nullptr) check_by_model(check, population);
}

}  // namespace spikehelm

#include <cmath>

#include "engine/model/load.h"

namespace spikehelm {
namespace {

uint32_t index_from(std::string_view text, const Population& population) {
  const std::optional<double> index = parse_number(trim(text));
  if (!index || *index < 0 || *index != std::floor(*index) || *index >= population.size) {
    refuse("{} is not among the {} neurons of {}, counted from 0", in_quotes(text), population.size,
           in_quotes(population.name));
  }
  return static_cast<uint32_t>(*index);
}

Population& find_population(Model& model, std::string_view name) {
  std::vector<std::string> names;
  for (Population& population : model.populations) {
    if (population.name == name) return population;
    names.push_back(population.name);
  }
  refuse("unknown population {}; {}", in_quotes(name), suggest(name, names));
}

}  // namespace

void record_potentials(Model& model, std::string_view choice) try {
  const size_t colon = choice.rfind(':');
  if (colon == std::string_view::npos) refuse("expected POPULATION:INDICES, as in L4E:0-9,20");
  Population& population = find_population(model, choice.substr(0, colon));
  std::vector<bool> chosen(population.size);
  for (const uint32_t neuron : population.recorded_neurons) chosen[neuron] = true;
  for (size_t at = colon; at != std::string_view::npos; at = choice.find(',', at + 1)) {
    const std::string_view range = choice.substr(at + 1, choice.find(',', at + 1) - at - 1);
    const size_t dash = range.find('-', 1);
    const uint32_t first = index_from(range.substr(0, dash), population);
    const uint32_t last =
        dash == std::string_view::npos ? first : index_from(range.substr(dash + 1), population);
    if (last < first) refuse("the range {} runs backwards", in_quotes(range));
    std::fill(chosen.begin() + first, chosen.begin() + last + 1, true);
  }
  population.recorded_neurons.clear();
  for (uint32_t neuron = 0; neuron < population.size; ++neuron) {
    if (chosen[neuron]) population.recorded_neurons.push_back(neuron);
  }
  validate(model);
} catch (const InputError& error) {
  refuse("--record-voltage {}: {}", in_quotes(choice), error.what());
}

}  // namespace spikehelm

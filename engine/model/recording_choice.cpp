#include <cmath>
#include <numeric>

#include "engine/model/node_names.h"
#include "engine/model/recording_choice.h"
#include "engine/model/validate.h"
#include "engine/model/variables.h"

namespace spikehelm {
namespace {

// The populations that `name` stands for: one of the model's, or all the parts of a node population.
std::vector<Population*> find_parts(Model& model, std::string_view name) {
  std::vector<Population*> parts;
  std::vector<std::string> names;
  for (Population& population : model.populations) {
    if (population.name == name || (!name.empty() && population.node_population == name))
      parts.push_back(&population);
    names.push_back(population.name);
  }
  if (parts.empty()) refuse("unknown population {}; {}", in_quotes(name), suggest(name, names));
  if (std::ranges::any_of(parts, &Population::simulated))
    std::erase_if(parts, [](const Population* part) { return !part->simulated(); });
  return parts;
}

uint64_t id_from(std::string_view text, std::string_view name, std::span<Population* const> parts) {
  const std::optional<double> number = parse_number(trim(text));
  if (number && *number >= 0 && *number < 1e18 && *number == std::floor(*number)) {
    const auto id = static_cast<uint64_t>(*number);
    for (const Population* part : parts) {
      if (neuron_with_id(*part, id)) return id;
    }
  }
  if (parts.size() > 1 || !parts[0]->node_ids.empty())
    refuse("{} is not the node id of a simulated neuron of {}", in_quotes(text), in_quotes(name));
  refuse("{} is not among the {} neurons of {}, counted from 0", in_quotes(text), parts[0]->size,
         in_quotes(name));
}

void record_range(Population& population, uint64_t first_id, uint64_t last_id) {
  const uint32_t first = neurons_below(population, first_id), end = neurons_below(population, last_id + 1);
  std::vector<uint32_t>& recorded = population.recorded_neurons;
  const auto gap =
      recorded.erase(std::ranges::lower_bound(recorded, first), std::ranges::lower_bound(recorded, end));
  const auto added = recorded.insert(gap, end - first, 0);
  std::iota(added, added + (end - first), first);
}

}  // namespace

void record_potentials(Model& model, std::string_view choice) try {
  const size_t colon = choice.rfind(':');
  if (colon == std::string_view::npos) refuse("expected POPULATION:INDICES, as in L4E:0-9,20");
  const std::string_view name = choice.substr(0, colon);
  const std::vector<Population*> parts = find_parts(model, name);
  for (size_t at = colon; at != std::string_view::npos; at = choice.find(',', at + 1)) {
    const std::string_view range = choice.substr(at + 1, choice.find(',', at + 1) - at - 1);
    const size_t dash = range.find('-', 1);
    const uint64_t first = id_from(range.substr(0, dash), name, parts);
    const uint64_t last =
        dash == std::string_view::npos ? first : id_from(range.substr(dash + 1), name, parts);
    if (last < first) refuse("the range {} runs backwards", in_quotes(range));
    for (Population* part : parts) record_range(*part, first, last);
  }
  validate(model);
} catch (const InputError& error) {
  refuse("--record-voltage {}: {}", in_quotes(choice), error.what());
}

void record_variables(Model& model, std::string_view choice) try {
  const size_t colon = choice.rfind(':');
  if (colon == std::string_view::npos) refuse("expected POPULATION:NAMES, as in L4E:I_syn");
  std::vector<Population*> parts = find_parts(model, choice.substr(0, colon));
  std::erase_if(parts, [](const Population* part) { return part->recorded_neurons.empty(); });
  if (parts.empty())
    refuse("no neuron of {} is recorded; choose some with --record-voltage",
           in_quotes(choice.substr(0, colon)));
  for (size_t at = colon; at != std::string_view::npos; at = choice.find(',', at + 1)) {
    const std::string_view name = trim(choice.substr(at + 1, choice.find(',', at + 1) - at - 1));
    for (Population* part : parts) {
      // Parting the channels rounds differently, and an option of the run must not change its spikes.
      if (const StateVariable variable = find_variable(*part, name);
          variable.channel && merges_channels(model, part - model.populations.data()))
        throw InputError(explain_merged_channels(*part, variable));
      add_recorded_variable(*part, name);
    }
  }
} catch (const InputError& error) {
  refuse("--record-variable {}: {}", in_quotes(choice), error.what());
}

}  // namespace spikehelm

#include "engine/simulation/revision.h"

#include "engine/base/hash.h"
#include "engine/model/plasticity.h"
#include "engine/network/present_synapses.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

size_t row_of(const Network& network, uint32_t population, const StateVariable& variable) {
  const dynamics::NeuronModel& neuron = *network.model().populations[population].neuron;
  return variable.row + variable.channel.value_or(0) * neuron.channel_variables.size();
}

// It may be a sum over the channels, unless it is to be set.
StateVariable find_state(const Network& network, uint32_t population, const std::string& variable) {
  const Population& cells = network.model().populations[population];
  const StateVariable wanted = find_variable(cells, variable);
  if (wanted.channel && !cells.neuron->first_receptor && network.population(population).channels == 1)
    throw InputError(explain_merged_channels(cells, wanted));
  return wanted;
}

bool is_sum(const Network& network, uint32_t population, const StateVariable& variable) {
  return variable.of_channels && !variable.channel && network.population(population).channels > 1;
}

double offset_of(const Variables& variables, size_t row, size_t index) {
  return row < variables.offsets.size() ? variables.offsets[row][index] : 0;
}

bool has_state(const Population& population) {
  return population.simulated() && !population.neuron->counts_spikes;
}

bool is_in_same_order(const SheetLayout* a, const SheetLayout* b) {
  return a == nullptr || b == nullptr ? a == b : a->neurons == b->neurons;
}

// Whether the two give the same synapses and first weights, as far as their descriptions show.
bool is_drawn_alike(const Network& old, uint32_t before, const Network& next, uint32_t after) {
  Projection same = next.model().projections[after];
  const Projection& original = old.model().projections[before];
  same.params = original.params;
  same.record_weights = original.record_weights;
  return same == original && !same.spatial &&
         (!follows_run_seed(next.model(), same) || (before == after && old.seed() == next.seed()));
}

// It does not depend on the synapses' order or weights.
uint64_t hash_synapses(const Network& network, uint32_t projection, std::span<const uint32_t> tiles) {
  uint64_t sum = 0;
  for_each_present_row(network, nullptr, projection, tiles,
                       [&](uint32_t source, std::span<const PresentSynapse> row) {
                         for (const PresentSynapse& synapse : row)
                           sum += hash_words(source, synapse.target, synapse.delay);
                       });
  return sum;
}

std::string describe(const Model& model, const Projection& projection) {
  return fmt::format("from {} to {}", in_quotes(model.populations[projection.source].name),
                     in_quotes(model.populations[projection.target].name));
}

}  // namespace

uint32_t find_population(const Model& model, const std::string& name) {
  const auto found = std::ranges::find(model.populations, name, &Population::name);
  if (found != model.populations.end()) return found - model.populations.begin();
  std::vector<std::string> names;
  names.reserve(model.populations.size());
  for (const Population& each : model.populations) names.push_back(each.name);
  refuse("unknown population {}; {}", in_quotes(name), suggest(name, names));
}

void check_state_values(const Network& network, const StateValues& given) {
  const uint32_t p = find_population(network.model(), given.population);
  const StateVariable variable = find_state(network, p, given.variable);
  const std::string what = fmt::format("{} of {}", variable.name, in_quotes(given.population));
  if (is_derived(variable) || is_sum(network, p, variable))
    refuse("{} follows from its other variables, and cannot be set", what);
  if (const uint32_t size = network.model().populations[p].size; given.values.size() != size)
    refuse("{} needs a value for each of its {} neurons, and has {}", what, size, given.values.size());
  const Range allowed = variable.schema->allowed;
  for (const double value : given.values) {
    if (value < allowed.low || value > allowed.high)
      refuse("{} must be from {:g} to {:g}, not {:g}", what, allowed.low, allowed.high, value);
  }
}

std::vector<double> gather_state(const Network& network, const Backend& backend, const Placement& placement,
                                 const Communicator& world, uint32_t population,
                                 const std::string& variable) {
  const Population& cells = network.model().populations[population];
  const StateVariable wanted = find_state(network, population, variable);
  if (is_read_late(*cells.neuron, wanted))
    refuse("{} of {} lacks the input that has just arrived until the next step; record it instead",
           wanted.name, in_quotes(cells.name));
  const size_t row = row_of(network, population, wanted);
  const uint32_t terms = is_sum(network, population, wanted) ? network.population(population).channels : 1;
  std::vector<uint64_t> bits(cells.size);  // only one rank adds to each
  const TileRange tiles = network.tiles().of_population(population);
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
    if (placement[tile] != world.rank()) continue;
    const Variables variables = read_variables(network, tile, backend.state_of(tile));
    for (uint32_t i = 0; i < network.tiles()[tile].size; ++i) {
      double value = offset_of(variables, row, i);
      for (uint32_t term = 0; term < terms; ++term)
        value += variables.rows[row + term * cells.neuron->channel_variables.size()][i];
      bits[network.neuron_at(population, network.tiles()[tile].first + i)] = std::bit_cast<uint64_t>(value);
    }
  }
  world.add_up(bits);
  std::vector<double> values(bits.size());
  std::ranges::transform(bits, values.begin(), [](uint64_t word) { return std::bit_cast<double>(word); });
  return values;
}

void check_populations_stay(const Network& old, const Network& next) {
  const Model &before = old.model(), &after = next.model();
  if (before.dt_ms != after.dt_ms) refuse("the step cannot change from {} ms", before.dt_ms);
  for (uint32_t p = 0; p < before.populations.size(); ++p) {
    const Population& was = before.populations[p];
    const std::string name = in_quotes(was.name);
    if (p >= after.populations.size() || after.populations[p].name != was.name)
      refuse("population {} must stay {}; new populations come last", p + 1, name);
    const Population& is = after.populations[p];
    if (is.size != was.size) refuse("{} must keep its {} neurons", name, was.size);
    if (is.neuron != was.neuron && (has_state(is) || has_state(was)))
      refuse("the neurons of {} must stay {}", name, was.neuron->name);
    if (was.neuron->first_receptor && has_state(was) &&
        old.population(p).channels != next.population(p).channels)
      refuse("the neurons of {} must keep their receptor ports", name);
    if (!is_in_same_order(old.space().layout(p), next.space().layout(p)))
      refuse("the neurons of {} must keep their positions", name);
    const TileRange tiles = old.tiles().of_population(p);
    if (tiles.size() != next.tiles().of_population(p).size() ||
        (tiles.size() > 0 && old.tiles()[tiles.begin] != next.tiles()[tiles.begin]))
      refuse("the new neurons would change the tiles of {}; give it a tile_size from the start", name);
  }
}

Predecessors find_predecessors(const Network& old, const Network& next, std::span<const uint32_t> tiles,
                               const Communicator& world) {
  const std::vector<Projection>&before = old.model().projections, &after = next.model().projections;
  std::multimap<std::pair<uint32_t, uint32_t>, uint32_t> unmatched;  // of the old ones, by their ends
  for (uint32_t p = 0; p < before.size(); ++p)
    unmatched.emplace(std::pair(before[p].source, before[p].target), p);
  Predecessors found(after.size());
  const auto match = [&](const auto& fits) {
    for (uint32_t p = 0; p < after.size(); ++p) {
      auto [candidate, end] = unmatched.equal_range({after[p].source, after[p].target});
      for (; !found[p] && candidate != end; ++candidate) {
        if (!fits(candidate->second, p)) continue;
        found[p] = candidate->second;
        unmatched.erase(candidate);
        break;
      }
    }
  };
  match([&](uint32_t was, uint32_t is) { return is_drawn_alike(old, was, next, is); });
  for (uint32_t p = 0; p < after.size(); ++p) {
    if (found[p] && std::holds_alternative<Distribution>(after[p].weight) &&
        old.projection(*found[p]).wide != next.projection(p).wide) {
      refuse("this change would draw other weights {}; give that projection a seed from the start",
             describe(next.model(), after[p]));
    }
  }

  std::map<uint32_t, uint64_t> old_hashes, new_hashes;
  const auto hash = [&](std::map<uint32_t, uint64_t>& known, const Network& network, uint32_t p) {
    if (!known.contains(p)) known[p] = world.sum(hash_synapses(network, p, tiles));
    return known[p];
  };
  match([&](uint32_t was, uint32_t is) {
    return before[was].synapse == after[is].synapse && before[was].receptor == after[is].receptor &&
           hash(old_hashes, old, was) == hash(new_hashes, next, is);
  });
  return found;
}

void check_spikes_in_flight(const Network& old, const Network& next, const Predecessors& predecessors,
                            std::span<const Spike> own_spikes, Step now, const Communicator& world) {
  const std::vector<Projection>&before = old.model().projections, &after = next.model().projections;
  std::vector<bool> stays(before.size());
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> added;  // the longest delay, by ends
  for (uint32_t p = 0; p < after.size(); ++p) {
    if (predecessors[p]) {
      stays[*predecessors[p]] = true;
    } else {
      uint32_t& longest = added[{after[p].source, after[p].target}];
      longest = std::max(longest, next.projection(p).longest_delay);
    }
  }
  for (uint32_t p = 0; p < before.size(); ++p) {
    const auto replacement = added.find({before[p].source, before[p].target});
    if (stays[p] || replacement == added.end()) continue;
    const Step longest = std::max(replacement->second, old.projection(p).longest_delay);
    const bool flies = std::ranges::any_of(own_spikes, [&](Spike spike) {
      return old.tiles()[spike.tile()].population == before[p].source &&
             now - spike.step(now) < std::min<Step>(longest, old.kept_steps());
    });
    if (world.sum<uint32_t>(flies ? 1 : 0) == 0) continue;
    refuse("the delays or partners of the synapses {} cannot change while a spike is on its way through them",
           describe(old.model(), before[p]));
  }
}

TileState revised_state(const Network& next, uint32_t tile, Variables variables,
                        std::span<const StateValues> states) {
  const auto [p, first, size] = next.tiles()[tile];
  const Population& population = next.model().populations[p];
  if (variables.rows.empty() || !has_state(population))
    variables = read_variables(next, tile, initial_state(next, tile));
  std::vector<std::vector<double>>& rows = variables.rows;
  // Two channels that have come to behave alike are merged.
  for (const size_t wanted = population.neuron->state_rows(next.population(p).channels); rows.size() > wanted;
       rows.pop_back()) {
    std::vector<double>& sum = rows[rows.size() - 1 - population.neuron->channel_variables.size()];
    std::ranges::transform(sum, rows.back(), sum.begin(), std::plus());
  }
  for (const StateValues& given : states) {
    if (given.population != population.name) continue;
    const size_t row = row_of(next, p, find_state(next, p, given.variable));
    for (uint32_t i = 0; i < size; ++i) {
      if (const double value = given.values[next.neuron_at(p, first + i)]; !std::isnan(value))
        rows[row][i] = value - offset_of(variables, row, i);
    }
  }
  return write_variables(next, tile, variables);
}

void carry_plastic_states(const std::vector<Projection>& old, const Model& next,
                          const Predecessors& predecessors, PlasticStates before, PlasticStates& states) {
  for (PlasticState& state : states) {
    const std::optional<uint32_t> predecessor = predecessors[state.projection];
    if (!predecessor) continue;
    const auto earlier = std::ranges::find(before, *predecessor, &PlasticState::projection);
    if (earlier == before.end()) continue;
    const Projection &was = old[*predecessor], &is = next.projections[state.projection];
    if (was.listed == is.listed && was.weight == is.weight && was.weight_scale == is.weight_scale) {
      state.weights = std::move(earlier->weights);
      const Range allowed = allowed_weights(is);
      for (float& weight : state.weights)
        weight = static_cast<float>(std::clamp<double>(weight, allowed.low, allowed.high));
    }
    state.last_steps = std::move(earlier->last_steps);
    state.variables = std::move(earlier->variables);
    state.spikes = std::move(earlier->spikes);
  }
}

}  // namespace spikehelm

#include "engine/network/neurons.h"

#include "engine/base/arithmetic.h"
#include "engine/kernel/reals.h"
#include "engine/model/distribution.h"
#include "engine/model/parameters.h"
#include "engine/model/ports.h"
#include "engine/model/variables.h"
#include "engine/network/random.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

using namespace kernel;

// One parameter of one population, whose value for each neuron is looked up or drawn on demand.
class ParameterValues {
 public:
  // Every value is zero if the neuron model has no parameter of this name.
  ParameterValues(const Network& network, uint32_t p, std::string_view name)
      : ParameterValues(network, p, name, network.edits()[p].parameters) {}

  ParameterValues(const Network& network, uint32_t p, std::string_view name,
                  const PopulationEdits::Parameters& edited)
      : given_(given_value(network.model().populations[p], name)),
        key_(key_for(network.seed(), Purpose::parameter, p)),
        layout_(network.space().layout(p)) {
    const dynamics::NeuronModel& model = *network.model().populations[p].neuron;
    if (const dynamics::Parameter* parameter = model.find(name)) {
      default_value_ = parameter->default_value;
      position_ = parameter - model.parameters.data();
    }
    if (const auto found = edited.find(name); found != edited.end()) {
      given_ = nullptr;
      default_value_ = found->second;
    }
  }

  double operator[](uint32_t place) const {
    if (given_ == nullptr) return default_value_;
    if (const auto* number = std::get_if<double>(given_)) return *number;
    const uint32_t neuron = layout_ != nullptr ? layout_->neurons[place] : place;
    if (const auto* list = std::get_if<std::vector<double>>(given_)) return (*list)[neuron];
    return quantile(std::get<Distribution>(*given_),
                    uniform_from_word(RandomStream({key_, position_, neuron}).word()));
  }

 private:
  const NeuronValue* given_;
  uint64_t key_;
  const SheetLayout* layout_;
  double default_value_ = 0;
  uint32_t position_ = 0;
};

const dynamics::NeuronModel& model_of(const Network& network, uint32_t tile) {
  return *network.model().populations[network.tiles()[tile].population].neuron;
}

const Network::PopulationFacts& facts_of(const Network& network, uint32_t tile) {
  return network.population(network.tiles()[tile].population);
}

uint32_t floats_per_number(const Network& network, uint32_t tile) {
  return facts_of(network, tile).precision.doubles ? 2 : 1;
}

// Writes a number as kernel/reals.h reads it: in double precision, the second half of `floats` has the low
// parts.
void put(std::span<float> floats, size_t place, double value, bool doubles) {
  floats[place] = static_cast<float>(value);
  if (doubles) floats[floats.size() / 2 + place] = static_cast<float>(value - floats[place]);
}

// The length of each row of a tile's coefficients.
uint32_t coefficient_stride(const Network& network, uint32_t tile) {
  return facts_of(network, tile).per_neuron ? tile_stride(network.tiles()[tile]) : 1;
}

uint32_t coefficient_count(const Network& network, uint32_t tile) {
  return floats_per_number(network, tile) * model_of(network, tile).coefficients *
         coefficient_stride(network, tile);
}

// Writes the coefficients that have a bit in `chosen`, as they follow from these edits.
void put_coefficients(const Network& network, uint32_t tile, const PopulationEdits::Parameters& edited,
                      uint64_t chosen, std::span<float> rows) {
  const Tile& span = network.tiles()[tile];
  const dynamics::NeuronModel& model = model_of(network, tile);
  std::vector<ParameterValues> sources;
  sources.reserve(model.parameters.size());
  for (const dynamics::Parameter& parameter : model.parameters)
    sources.emplace_back(network, span.population, parameter.name, edited);

  dynamics::NeuronParameters parameters{model.parameters, std::vector<double>(sources.size())};
  std::vector<double> coefficients(model.coefficients);
  const uint32_t stride = coefficient_stride(network, tile);
  for (uint32_t i = 0; i < stride; ++i) {
    const uint32_t neuron = span.first + std::min(i, span.size - 1);  // the padding repeats the last one
    for (size_t p = 0; p < sources.size(); ++p) parameters.values[p] = sources[p][neuron];
    model.prepare(parameters, network.model().dt_ms, coefficients);
    for (uint32_t c = 0; c < model.coefficients; ++c) {
      if ((chosen >> std::min(c, 63U) & 1) != 0)
        put(rows, c * stride + i, coefficients[c], facts_of(network, tile).precision.doubles);
    }
  }
}

}  // namespace

std::vector<double> values_in(const Network& network, uint32_t tile, std::string_view parameter) {
  const Tile& span = network.tiles()[tile];
  const ParameterValues source(network, span.population, parameter);
  std::vector<double> values(span.size);
  for (uint32_t i = 0; i < span.size; ++i) values[i] = source[span.first + i];
  return values;
}

uint32_t tile_stride(const Tile& tile) { return round_up(tile.size, kernel::kWidestLanes); }

uint32_t state_size(const Network& network, uint32_t tile) {
  return floats_per_number(network, tile) *
         model_of(network, tile).state_rows(facts_of(network, tile).channels) *
         tile_stride(network.tiles()[tile]);
}

uint64_t neuron_bytes(const Network& network, uint32_t tile) {
  return sizeof(float) * (uint64_t{state_size(network, tile)} + coefficient_count(network, tile));
}

uint32_t sum_count(const Network& network, uint32_t tile) {
  if (!model_of(network, tile).simulated()) return 0;
  const Network::PopulationFacts& facts = facts_of(network, tile);
  return (facts.precision.has_wide_sums() ? 1 + kSlotsPerWideSum : 1) * facts.channels *
         tile_stride(network.tiles()[tile]);
}

SumSlots sum_slots(const Network& network, uint32_t projection, uint32_t tile, uint32_t first_of_tile) {
  const uint32_t channels = facts_of(network, tile).channels, stride = tile_stride(network.tiles()[tile]);
  const bool wide = network.projection(projection).wide;
  const uint32_t first = first_of_tile + (wide ? channels * stride : 0),
                 row = (wide ? kSlotsPerWideSum : 1) * stride;
  const Projection& joined = network.model().projections[projection];
  const Population& target = network.model().populations[joined.target];
  if (target.neuron->first_receptor) return {first + port_channel(target, joined.receptor) * row, 0};
  return {first, (channels - 1) * row};
}

TileState initial_state(const Network& network, uint32_t tile) {
  TileState state(state_size(network, tile));
  const Tile& span = network.tiles()[tile];
  const bool doubles = facts_of(network, tile).precision.doubles;
  size_t row = 0;
  for (const dynamics::Variable& variable : model_of(network, tile).variables) {
    // A variable called X_remainder starts at what two floats cannot hold of X.
    const std::string_view name = variable.name.substr(0, variable.name.rfind("_remainder"));
    const ParameterValues start(network, span.population, name),
        offset(network, span.population, variable.relative_to);
    for (uint32_t i = 0; i < span.size; ++i) {
      const double value = start[span.first + i] - offset[span.first + i];
      put(state, row + i, name == variable.name ? value : remainder_of_two_floats(value), doubles);
    }
    row += tile_stride(span);
  }
  return state;
}

Variables read_variables(const Network& network, uint32_t tile, const TileState& state) {
  const Tile& span = network.tiles()[tile];
  const bool doubles = facts_of(network, tile).precision.doubles;
  const size_t high_parts = state.size() / floats_per_number(network, tile);
  Variables variables;
  for (size_t first = 0; first < high_parts; first += tile_stride(span)) {
    std::vector<double>& row = variables.rows.emplace_back(&state[first], &state[first] + span.size);
    for (uint32_t i = 0; doubles && i < span.size; ++i) row[i] += state[high_parts + first + i];
  }
  for (const dynamics::Variable& variable : model_of(network, tile).variables)
    variables.offsets.push_back(values_in(network, tile, variable.relative_to));
  return variables;
}

TileState write_variables(const Network& network, uint32_t tile, const Variables& variables,
                          std::span<const command::Assignment> assigned) {
  TileState state(state_size(network, tile));
  const Tile& span = network.tiles()[tile];
  const std::span<const dynamics::Variable> named = model_of(network, tile).variables;
  for (size_t row = 0; row < variables.rows.size(); ++row) {
    std::vector<double> values = variables.rows[row];
    if (row < named.size()) {
      std::vector<double> from = variables.offsets[row];
      const auto given = std::ranges::find(assigned, named[row].name, &command::Assignment::parameter);
      if (given != assigned.end()) {
        from =
            given->value ? std::vector(span.size, *given->value) : values_in(network, tile, named[row].name);
        std::ranges::fill(values, 0);
      }
      const std::vector<double> to = values_in(network, tile, named[row].relative_to);
      for (uint32_t i = 0; i < span.size; ++i) values[i] += from[i] - to[i];
    }
    for (uint32_t i = 0; i < span.size; ++i)
      put(state, row * tile_stride(span) + i, values[i], facts_of(network, tile).precision.doubles);
  }
  const dynamics::NeuronModel& model = model_of(network, tile);
  for (const StateVariable& variable : state_variables(model, facts_of(network, tile).channels)) {
    const auto given = std::ranges::find(assigned, variable.name, &command::Assignment::parameter);
    if (!variable.of_channels || given == assigned.end()) continue;
    const size_t row = variable.row + variable.channel.value_or(0) * model.channel_variables.size();
    for (uint32_t i = 0; i < span.size; ++i)
      put(state, row * tile_stride(span) + i, given->value.value_or(0),
          facts_of(network, tile).precision.doubles);
  }
  return state;
}

AlignedVector<float> make_coefficients(const Network& network, uint32_t tile) {
  const dynamics::NeuronModel& model = model_of(network, tile);
  if (!model.simulated()) return {};
  const PopulationEdits& edits = network.edits()[network.tiles()[tile].population];
  AlignedVector<float> rows(coefficient_count(network, tile));
  put_coefficients(network, tile, edits.parameters, ~uint64_t{0}, rows);
  if (edits.for_due_input)
    put_coefficients(network, tile, *edits.for_due_input, model.input_coefficients, rows);
  return rows;
}

}  // namespace spikehelm

#include "engine/network/neurons.h"

#include <cmath>
#include <numbers>

#include "engine/base/arithmetic.h"
#include "engine/model/distribution.h"
#include "engine/model/portable_math.h"
#include "engine/network/random.h"

namespace spikehelm {
namespace {

using namespace kernel;

// One neuron's parameters, each looked up or drawn on demand.
class Neuron {
 public:
  Neuron(const Network& network, uint32_t population, uint32_t index)
      : params_(network.model().populations[population].params),
        key_(key_for(network.seed(), Purpose::parameter, population)),
        index_(index) {}

  double operator[](NeuronValue NeuronParameters::*member) const {
    const NeuronValue& value = params_.*member;
    if (const auto* number = std::get_if<double>(&value)) return *number;
    if (const auto* list = std::get_if<std::vector<double>>(&value)) return (*list)[index_];
    uint32_t position = 0;
    uint32_t seen = 0;
    NeuronParameters::fields(params_, [&](const char*, const NeuronValue& field) {
      if (&field == &value) position = seen;
      ++seen;
    });
    return quantile(std::get<Distribution>(value),
                    uniform_from_word(RandomStream({key_, position, index_}).word()));
  }

 private:
  const NeuronParameters& params_;
  uint64_t key_;
  uint32_t index_;
};

using P = NeuronParameters;

// What a current of 1 and a slope of 1 add to the potential in a step, times C_m.
std::pair<double, double> synaptic_gains(double h, double tau_m, double tau) {
  const double membrane = portable_exp(-h / tau_m);
  const double synapse = portable_exp(-h / tau);
  const double b = 1 / tau - 1 / tau_m;
  const double x = b * h;
  if (std::abs(x) < 1e-3) {  // the closed form cancels as tau nears tau_m
    return {synapse * h * (1 + x / 2 + x * x / 6), synapse * h * h * (0.5 + x / 6 + x * x / 24)};
  }
  const double current = (membrane - synapse) / b;
  return {current, (current - h * synapse) / b};
}

std::array<double, kCoefficientCount> coefficients_of(const Neuron& neuron, double h) {
  const double tau_m = neuron[&P::tau_m], capacitance = neuron[&P::C_m], rest = neuron[&P::E_L];
  std::array<double, kCoefficientCount> c{};
  c[kLeak] = portable_expm1(-h / tau_m);
  c[kGain] = -c[kLeak] * tau_m / capacitance;
  c[kDrive] = c[kGain] * neuron[&P::I_e];
  c[kThreshold] = neuron[&P::V_th] - rest;
  c[kReset] = neuron[&P::V_reset] - rest;
  c[kRefractorySteps] = static_cast<double>(to_steps(neuron[&P::t_ref], h));
  uint32_t own = 0;
  for (const double tau : {neuron[&P::tau_syn_ex], neuron[&P::tau_syn_in]}) {
    const auto [current, slope] = synaptic_gains(h, tau_m, tau);
    c[own + kDecay] = portable_exp(-h / tau);
    c[own + kCurrentGain] = current / capacitance;
    c[own + kSlopeGain] = slope / capacitance;
    c[own + kSlopeJump] = std::numbers::e / tau;
    own += kChannelCoefficients;
  }
  return c;
}

bool simulated(const Network& network, uint32_t tile) {
  return network.model().populations[network.tiles()[tile].population].simulated();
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

bool has_own_coefficients(const Network& network, uint32_t tile) {
  const NeuronParameters& params = network.model().populations[network.tiles()[tile].population].params;
  bool varies = false;
  NeuronParameters::fields(params, [&](const char*, const NeuronValue& value) {
    if (&value != &params.V_m && !std::holds_alternative<double>(value)) varies = true;
  });
  return varies;
}

}  // namespace

uint32_t tile_stride(const Tile& tile) { return round_up(tile.size, kWidestLanes); }

uint32_t state_size(const Network& network, uint32_t tile) {
  if (!simulated(network, tile)) return 0;
  const Network::PopulationFacts& facts = facts_of(network, tile);
  return floats_per_number(network, tile) * variable_count(facts.shape, facts.channels) *
         tile_stride(network.tiles()[tile]);
}

uint32_t coefficient_count(const Network& network, uint32_t tile) {
  return floats_per_number(network, tile) * kCoefficientCount *
         (has_own_coefficients(network, tile) ? tile_stride(network.tiles()[tile]) : 1);
}

uint32_t sum_count(const Network& network, uint32_t tile) {
  if (!simulated(network, tile)) return 0;
  const Network::PopulationFacts& facts = facts_of(network, tile);
  return (facts.precision.has_wide_sums() ? 1 + kSlotsPerWideSum : 1) * facts.channels *
         tile_stride(network.tiles()[tile]);
}

SumSlots sum_slots(const Network& network, uint32_t projection, uint32_t tile, uint32_t first_of_tile) {
  const uint32_t channels = facts_of(network, tile).channels, stride = tile_stride(network.tiles()[tile]);
  if (!network.projection(projection).wide) return {first_of_tile, (channels - 1) * stride};
  return {first_of_tile + channels * stride, (channels - 1) * kSlotsPerWideSum * stride};
}

TileState initial_state(const Network& network, uint32_t tile) {
  TileState state(state_size(network, tile));
  const Tile& span = network.tiles()[tile];
  for (uint32_t i = 0; i < span.size && !state.empty(); ++i) {
    const Neuron neuron(network, span.population, span.first + i);
    put(state, kPotential * tile_stride(span) + i, neuron[&P::V_m] - neuron[&P::E_L],
        facts_of(network, tile).precision.doubles);
  }
  return state;
}

Coefficients make_coefficients(const Network& network, uint32_t tile) {
  const Tile& span = network.tiles()[tile];
  Coefficients result{has_own_coefficients(network, tile)};
  const uint32_t stride = result.per_neuron ? tile_stride(span) : 1;
  result.values.resize(coefficient_count(network, tile));
  for (uint32_t i = 0; i < stride; ++i) {
    const Neuron neuron(network, span.population, span.first + std::min(i, span.size - 1));
    const auto values = coefficients_of(neuron, network.model().dt_ms);
    for (uint32_t c = 0; c < kCoefficientCount; ++c)
      put(result.values, c * stride + i, values[c], facts_of(network, tile).precision.doubles);
  }
  return result;
}

std::vector<Probe> make_probes(const Network& network, uint32_t tile, std::span<const Watched> watched) {
  const Tile& span = network.tiles()[tile];
  std::vector<Probe> probes;
  uint32_t column = network.population(span.population).first_recorded;
  const auto add = [&](uint32_t neuron, uint32_t place) {
    if (neuron - span.first < span.size)
      probes.push_back({neuron - span.first, place, Neuron(network, span.population, neuron)[&P::E_L]});
  };
  for (const uint32_t neuron : network.model().populations[span.population].recorded_neurons)
    add(neuron, column++);
  for (const Watched& each : watched) {
    if (each.population == span.population) add(each.neuron, each.column);
  }
  std::ranges::sort(probes, {}, &Probe::index);
  return probes;
}

}  // namespace spikehelm

#include "engine/balance/placement.h"

#include "engine/balance/knapsack.h"

namespace spikehelm {
namespace {

constexpr double kGoodEnough = 0.99;

Placement place_areas(const Network& network, uint32_t ranks) {
  const Tiling& tiles = network.tiles();
  const auto area_of = [&](uint32_t tile) { return network.population(tiles[tile].population).area; };
  std::vector<double> neurons(network.areas().size());
  for (uint32_t tile = 0; tile < tiles.size(); ++tile) neurons[area_of(tile)] += tiles[tile].size;
  const std::vector<uint32_t> owners = split_in_order(neurons, ranks);
  Placement placement(tiles.size());
  for (uint32_t tile = 0; tile < tiles.size(); ++tile) placement[tile] = owners[area_of(tile)];
  return placement;
}

}  // namespace

std::vector<double> expected_costs(const Network& network) {
  constexpr double kUpdatesPerEvent = 1.5;
  const Model& model = network.model();
  std::vector<double> per_neuron(model.populations.size());
  for (uint32_t p = 0; p < per_neuron.size(); ++p) {
    per_neuron[p] = model.populations[p].simulated() ? 1 : 0.01;
    for (const uint32_t projection : network.population(p).incoming) {
      const double rate_hz = model.populations[model.projections[projection].source].expected_rate_hz;
      const double indegree = network.projection(projection).synapses / model.populations[p].size;
      per_neuron[p] += kUpdatesPerEvent * indegree * rate_hz * model.dt_ms / 1000;
    }
  }
  std::vector<double> costs(network.tiles().size());
  for (uint32_t tile = 0; tile < costs.size(); ++tile) {
    costs[tile] = per_neuron[network.tiles()[tile].population] * network.tiles()[tile].size;
  }
  return costs;
}

Placement first_placement(const Network& network, PlacementKind kind, uint32_t ranks) {
  if (kind == PlacementKind::area) return place_areas(network, ranks);
  if (kind == PlacementKind::balanced) {
    const std::vector<double> costs = expected_costs(network);
    return knapsack(costs, split_in_order(costs, ranks), ranks, kGoodEnough);
  }
  Placement placement(network.tiles().size());
  for (uint32_t tile = 0; tile < placement.size(); ++tile) placement[tile] = tile % ranks;
  return placement;
}

Placement with_pins(const Network& network, Placement placement, std::span<const Pin> pins, uint32_t ranks) {
  const std::vector<std::string>& areas = network.areas();
  for (const Pin& pin : pins) {
    const auto area = std::ranges::find(areas, pin.area);
    if (area == areas.end())
      refuse("--place: unknown area {}; {}", in_quotes(pin.area), suggest(pin.area, areas));
    if (pin.rank >= ranks) refuse("--place: there is no rank {}; the last is {}", pin.rank, ranks - 1);
    for (uint32_t tile = 0; tile < placement.size(); ++tile) {
      if (network.population(network.tiles()[tile].population).area == area - areas.begin())
        placement[tile] = pin.rank;
    }
  }
  return placement;
}

}  // namespace spikehelm

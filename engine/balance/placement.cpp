#include "engine/balance/placement.h"

#include <numeric>
#include <set>

#include "engine/balance/spatial_traffic.h"
#include "engine/base/knapsack.h"
#include "engine/network/event_cost.h"

namespace spikehelm {
namespace {

constexpr double kGoodEnough = 0.99;

struct Area {
  std::vector<uint32_t> tiles;
  std::vector<double> sizes;  // of those tiles
  double neurons = 0;
};

std::vector<uint32_t> tiles_in_order(const Network& network) {
  std::vector<uint32_t> order(network.tiles().size());
  std::iota(order.begin(), order.end(), 0);
  return following_space(network, std::move(order));
}

// The areas that have neurons, in order.
std::vector<Area> list_areas(const Network& network) {
  std::vector<Area> areas(network.areas().size());
  for (const uint32_t tile : tiles_in_order(network)) {
    const Tile& span = network.tiles()[tile];
    Area& area = areas[network.population(span.population).area];
    area.tiles.push_back(tile);
    area.sizes.push_back(span.size);
    area.neurons += span.size;
  }
  std::erase_if(areas, [](const Area& area) { return area.tiles.empty(); });
  return areas;
}

// As split_in_order(), but a large item leaves no bin empty. There must be no more bins than items.
std::vector<uint32_t> split_leaving_none_empty(std::span<const double> costs, uint32_t bins) {
  std::vector<uint32_t> owners = split_in_order(costs, bins);
  for (size_t i = 0; i < owners.size(); ++i) {
    const size_t left = owners.size() - i;
    if (left < bins) owners[i] = std::max<uint32_t>(owners[i], bins - left);
    owners[i] = std::min(owners[i], i == 0 ? 0 : owners[i - 1] + 1);
  }
  return owners;
}

Placement place_whole(const Network& network, const std::vector<Area>& areas, uint32_t ranks,
                      decltype(split_in_order) split) {
  std::vector<double> neurons(areas.size());
  std::ranges::transform(areas, neurons.begin(), &Area::neurons);
  const std::vector<uint32_t> owners = split(neurons, ranks);
  Placement placement(network.tiles().size());
  for (size_t a = 0; a < areas.size(); ++a) {
    for (const uint32_t tile : areas[a].tiles) placement[tile] = owners[a];
  }
  return placement;
}

// Each rank beyond one for each area goes to the area that has most neurons to a rank, and a tile to spare.
std::vector<uint32_t> ranks_of_areas(const std::vector<Area>& areas, uint32_t ranks) {
  std::vector<std::pair<double, size_t>> extra_ranks;
  for (size_t a = 0; a < areas.size(); ++a) {
    for (size_t held = 1; held < areas[a].tiles.size(); ++held)
      extra_ranks.emplace_back(-areas[a].neurons / static_cast<double>(held), a);
  }
  std::ranges::sort(extra_ranks);
  extra_ranks.resize(std::min(extra_ranks.size(), ranks - areas.size()));
  std::vector<uint32_t> counts(areas.size(), 1);
  for (const auto& extra : extra_ranks) ++counts[extra.second];
  return counts;
}

Placement place_by_cost(const Network& network, uint32_t ranks) {
  const std::vector<double> costs = expected_costs(network);
  const std::vector<uint32_t> order = tiles_in_order(network);
  std::vector<double> in_order(order.size());
  std::ranges::transform(order, in_order.begin(), [&](uint32_t tile) { return costs[tile]; });
  Placement placement(order.size());
  for (size_t i = 0; const uint32_t owner : split_in_order(in_order, ranks)) placement[order[i++]] = owner;
  Workload work{.costs = costs, .slowness = std::vector<double>(ranks, 1)};
  for (const Population& population : network.model().populations)
    work.spikes.push_back(population.size * population.expected_rate_hz);
  return unless_scattered(network, work, knapsack(costs, std::move(placement), ranks, kGoodEnough), order);
}

Placement place_areas(const Network& network, uint32_t ranks) {
  const std::vector<Area> areas = list_areas(network);
  if (ranks <= areas.size()) return place_whole(network, areas, ranks, split_leaving_none_empty);
  const std::vector<uint32_t> counts = ranks_of_areas(areas, ranks);
  Placement placement(network.tiles().size());
  for (uint32_t a = 0, first = 0; a < areas.size(); first += counts[a++]) {
    const std::vector<uint32_t> owners = split_leaving_none_empty(areas[a].sizes, counts[a]);
    for (size_t i = 0; i < owners.size(); ++i) placement[areas[a].tiles[i]] = first + owners[i];
  }
  return placement;
}

}  // namespace

std::vector<double> expected_costs(const Network& network) {
  constexpr double kUpdatesPerEvent = 1.5;
  const Model& model = network.model();
  std::vector<double> per_neuron(model.populations.size());
  for (uint32_t p = 0; p < per_neuron.size(); ++p) {
    per_neuron[p] = model.populations[p].simulated() ? model.populations[p].neuron->update_cost : 0.01;
    for (const uint32_t projection : network.population(p).incoming) {
      const double rate_hz = model.populations[model.projections[projection].source].expected_rate_hz;
      const double indegree = network.projection(projection).synapses / model.populations[p].size;
      per_neuron[p] += kUpdatesPerEvent * relative_event_cost(model.projections[projection]) * indegree *
                       rate_hz * model.dt_ms / 1000;
    }
  }
  std::vector<double> costs(network.tiles().size());
  for (uint32_t tile = 0; tile < costs.size(); ++tile) {
    costs[tile] = per_neuron[network.tiles()[tile].population] * network.tiles()[tile].size;
  }
  return costs;
}

Placement whole_areas(const Network& network, uint32_t ranks) {
  return place_whole(network, list_areas(network), ranks, split_in_order);
}

Placement first_placement(const Network& network, PlacementKind kind, uint32_t ranks) {
  if (kind == PlacementKind::area) return place_areas(network, ranks);
  if (kind == PlacementKind::balanced) return place_by_cost(network, ranks);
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

std::vector<std::string> placement_notes(const Network& network, PlacementKind kind,
                                         const Placement& placement, uint32_t ranks) {
  std::vector<std::string> notes;
  const std::set<uint32_t> used(placement.begin(), placement.end());
  if (const size_t areas = list_areas(network).size(); kind == PlacementKind::area && used.size() > areas) {
    notes.push_back(
        fmt::format("--placement area: the {} ranks outnumber the model's {} area{}, so areas are split",
                    ranks, areas, areas == 1 ? "" : "s"));
  }
  if (used.size() < ranks) {
    notes.push_back(fmt::format("the placement leaves {} of the {} ranks empty{}", ranks - used.size(), ranks,
                                placement.size() < ranks
                                    ? fmt::format(": the model has only {} tile{} to deal out",
                                                  placement.size(), placement.size() == 1 ? "" : "s")
                                    : ""));
  }
  return notes;
}

}  // namespace spikehelm

#include "engine/network/routing.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "engine/base/aligned.h"
#include "engine/network/row_lengths.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

// With this many synapses per source on a rank, under 1% of the sources have none, and all are sent.
constexpr double kDenseRowLength = 5;

// The other ranks that own a tile of the populations at the far end of this rank's projections. For a
// projection that joins only neighbours, the tile must be near one of this rank's.
std::vector<uint32_t> neighbours(const Network& network, const Placement& placement, uint32_t rank,
                                 uint32_t ranks, bool downstream) {
  const Model& model = network.model();
  std::vector<bool> local(model.populations.size()), joined(local.size()), is_neighbour(ranks);
  for (const uint32_t tile : tiles_owned(placement, rank)) local[network.tiles()[tile].population] = true;
  for (uint32_t p = 0; p < model.projections.size(); ++p) {
    auto [near, far] = std::pair(model.projections[p].source, model.projections[p].target);
    if (!downstream) std::swap(near, far);
    if (!local[near] || network.projection(p).synapses <= 0) continue;
    if (!is_local(model.projections[p])) {
      joined[far] = true;
      continue;
    }
    const Neighbourhood around = network.space().neighbourhood(model.projections[p]);
    const TileRange tiles = network.tiles().of_population(near);
    for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
      if (placement[tile] != rank) continue;
      for (const uint32_t other :
           downstream ? around.target_tiles_near(tile) : around.source_tiles_near(tile))
        is_neighbour[placement[other]] = true;
    }
  }
  for (uint32_t tile = 0; tile < placement.size(); ++tile) {
    if (joined[network.tiles()[tile].population]) is_neighbour[placement[tile]] = true;
  }
  std::vector<uint32_t> found;
  for (uint32_t other = 0; other < ranks; ++other) {
    if (is_neighbour[other] && other != rank) found.push_back(other);
  }
  return found;
}

// Joins the two populations of each projection, and each such population to its owners.
std::vector<uint32_t> find_group(const Network& network, const Placement& placement, uint32_t rank,
                                 uint32_t ranks) {
  const Model& model = network.model();
  std::vector<size_t> parents(ranks + model.populations.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto leader = [&](size_t node) {
    while (parents[node] != node) node = parents[node] = parents[parents[node]];
    return node;
  };
  const auto join = [&](size_t a, size_t b) {
    const size_t first = leader(a);
    parents[leader(b)] = first;
  };
  std::vector<bool> wired(model.populations.size());
  for (uint32_t p = 0; p < model.projections.size(); ++p) {
    if (network.projection(p).synapses <= 0) continue;
    const Projection& projection = model.projections[p];
    wired[projection.source] = wired[projection.target] = true;
    join(ranks + projection.source, ranks + projection.target);
  }
  for (uint32_t tile = 0; tile < placement.size(); ++tile) {
    const uint32_t population = network.tiles()[tile].population;
    if (wired[population]) join(placement[tile], ranks + population);
  }
  std::vector<uint32_t> group;
  for (uint32_t other = 0; other < ranks; ++other) {
    if (leader(other) == leader(rank)) group.push_back(other);
  }
  return group;
}

// Adds the neurons of `tile` that are within reach of `target`.
void mark_near(const Neighbourhood& around, const Tile& tile, const Tile& target, std::vector<bool>& near) {
  near.resize(tile.size);
  for (auto next = near.begin(); (next = std::find(next, near.end(), false)) != near.end(); ++next)
    *next = around.can_reach(tile.first + (next - near.begin()), target);
}

}  // namespace

std::vector<Reach> find_reaches(const Network& network, const Placement& placement, uint32_t tile) {
  std::map<uint32_t, std::pair<double, Reach>> by_rank;  // with the mean length of a row
  for (const uint32_t p : network.population(network.tiles()[tile].population).outgoing) {
    const Projection& projection = network.model().projections[p];
    if (is_local(projection)) {
      const Neighbourhood around = network.space().neighbourhood(projection);
      for (const uint32_t target : around.target_tiles_near(tile)) {
        if (placement[target] == placement[tile]) continue;
        auto& [length, reach] = by_rank[placement[target]];
        if (length < kDenseRowLength)
          mark_near(around, network.tiles()[tile], network.tiles()[target], reach.near);
        if (std::ranges::all_of(reach.near, std::identity())) length = kDenseRowLength;
      }
      continue;
    }
    const TileRange targets = network.tiles().of_population(projection.target);
    for (uint32_t target = targets.begin; target < targets.end; ++target) {
      if (placement[target] == placement[tile]) continue;
      auto& [length, reach] = by_rank[placement[target]];
      // A sender cannot afford to repeat draws that are keyed on the targets, so it sends everything.
      length += drawn_by_source(projection) ? network.mean_row_length(p, target) : kDenseRowLength;
      if (length < kDenseRowLength) reach.blocks.emplace_back(p, target);
    }
  }
  std::vector<Reach> reaches;
  reaches.reserve(by_rank.size());
  for (auto& [rank, found] : by_rank) {
    if (found.first >= kDenseRowLength) found.second = {};
    reaches.push_back({rank, std::move(found.second.blocks), std::move(found.second.near)});
  }
  return reaches;
}

Routing Routing::between_ranks(const Network& network, const Placement& placement, uint32_t rank,
                               uint32_t ranks) {
  Routing routing;
  routing.receivers_ = neighbours(network, placement, rank, ranks, true);
  routing.senders_ = neighbours(network, placement, rank, ranks, false);
  routing.group_ = find_group(network, placement, rank, ranks);
  return routing;
}

Routing::Routing(const Network& network, const Placement& placement, uint32_t rank, uint32_t ranks)
    : Routing(between_ranks(network, placement, rank, ranks)) {
  first_route_.push_back(0);
  for (uint32_t tile = 0; tile < placement.size(); ++tile) {
    if (placement[tile] == rank && !receivers_.empty()) add_routes(network, placement, tile);
    first_route_.push_back(routes_.size());
    own_tiles_.push_back(placement[tile] == rank);
  }
}

uint32_t Routing::place_of(uint32_t receiver) const {
  return std::ranges::lower_bound(receivers_, receiver) - receivers_.begin();
}

void Routing::add_routes(const Network& network, const Placement& placement, uint32_t tile) {
  std::vector<uint32_t> lengths(network.tiles()[tile].size);
  for (const Reach& reach : find_reaches(network, placement, tile)) {
    Route& route = routes_.emplace_back(Route{place_of(reach.rank), reach.near});
    for (const auto& [projection, target] : reach.blocks) {
      route.needed.resize(lengths.size());
      draw_row_lengths(network, projection, target, {tile, tile + 1}, lengths);
      for (size_t i = 0; i < lengths.size(); ++i) {
        if (lengths[i] > 0) route.needed[i] = true;
      }
    }
  }
}

uint64_t Routing::bytes() const {
  uint64_t total = bytes_of(first_route_) + bytes_of(routes_);
  for (const Route& route : routes_) total += route.needed.size() / 8;
  return total;
}

// There is a route from each tile to each rank that it reaches, with a bit for each neuron if few do.
uint64_t Routing::predict_bytes(const Network& network, const Placement& placement,
                                std::span<const uint32_t> own, uint32_t rank, uint32_t ranks) {
  const Tiling& tiles = network.tiles();
  double bytes = static_cast<double>(sizeof(uint32_t) * std::bit_ceil(placement.size() + 1));
  std::vector<double> reach(ranks);
  for (size_t i = 0; ranks > 1 && i < own.size();) {
    const uint32_t population = tiles[own[i]].population;
    double count = 0, neurons = 0;
    for (; i < own.size() && tiles[own[i]].population == population; ++i, ++count)
      neurons += tiles[own[i]].size;
    for (const uint32_t p : network.population(population).outgoing) {
      const Projection& projection = network.model().projections[p];
      const TileRange targets = tiles.of_population(projection.target);
      const double length =
          drawn_by_source(projection) ? network.mean_row_length(p, targets.begin) : kDenseRowLength;
      for (uint32_t target = targets.begin; target < targets.end; ++target)
        reach[placement[target]] += length;
    }
    reach[rank] = 0;
    for (double& length : reach) {
      if (length > 0) bytes += count * sizeof(Route) + (length < kDenseRowLength ? neurons / 8 : 0);
      length = 0;
    }
  }
  return static_cast<uint64_t>(bytes);
}

}  // namespace spikehelm

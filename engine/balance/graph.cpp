#include <metis.h>

#include <cmath>
#include <numeric>

#include "engine/balance/spatial_traffic.h"
#include "engine/balance/strategies.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

// A projection joins all its tiles to all. A few edges stand for the rest, so the graph grows only linearly.
constexpr uint32_t kEdgesPerProjection = 8;
constexpr double kWeightSum = 1 << 28;  // METIS adds weights in 32 bits

struct Edge {
  uint32_t tile;
  double spikes;
};
using Graph = std::vector<std::vector<Edge>>;  // every edge is listed at both ends

// The share of sources that have any synapse, if they have `row_length` on average.
double share_reached(double row_length) { return -std::expm1(-row_length); }

Graph traffic_graph(const Network& network, const Workload& work) {
  Graph graph(network.tiles().size());
  for (uint32_t source = 0; source < graph.size(); ++source) {
    const uint32_t population = network.tiles()[source].population;
    const TileRange sources = network.tiles().of_population(population);
    for (const LocalLink& link : local_links(network, source)) {
      const double spikes = spikes_of(network, work, source) * share_of_sample(link.sampled);
      graph[source].push_back({link.tile, spikes});
      graph[link.tile].push_back({source, spikes});
    }
    for (const uint32_t p : network.population(population).outgoing) {
      if (is_local(network.model().projections[p])) continue;
      const TileRange targets = network.tiles().of_population(network.model().projections[p].target);
      const uint32_t edges = std::min(targets.size(), kEdgesPerProjection);
      const uint64_t first = uint64_t{source - sources.begin} * targets.size() / sources.size();
      for (uint32_t i = 0; i < edges; ++i) {
        const auto target = static_cast<uint32_t>(targets.begin + (first + i) % targets.size());
        if (target == source) continue;
        const double spikes = spikes_of(network, work, source) *
                              share_reached(network.mean_row_length(p, target)) * targets.size() / edges;
        graph[source].push_back({target, spikes});
        graph[target].push_back({source, spikes});
      }
    }
  }
  for (std::vector<Edge>& edges : graph) {
    std::ranges::stable_sort(edges, {}, &Edge::tile);
    std::vector<Edge> merged;
    for (const Edge& edge : edges) {
      if (merged.empty() || merged.back().tile != edge.tile) merged.push_back({edge.tile, 0});
      merged.back().spikes += edge.spikes;
    }
    edges = std::move(merged);
  }
  return graph;
}

std::vector<idx_t> integer_weights(const std::vector<double>& weights) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<idx_t> integers;
  integers.reserve(weights.size());
  for (const double weight : weights)
    integers.push_back(1 + (sum > 0 ? static_cast<idx_t>(weight / sum * kWeightSum) : 0));
  return integers;
}

// For each of `tiles`, which ascend: 0 if it lies on the side that has `share` of their cost, or else 1.
std::vector<idx_t> bisect(const Graph& graph, const Workload& work, const std::vector<uint32_t>& tiles,
                          double share) {
  std::vector<idx_t> starts{0}, neighbours;
  std::vector<double> costs, spikes;
  for (const uint32_t tile : tiles) {
    costs.push_back(work.costs[tile]);
    for (const Edge& edge : graph[tile]) {
      const auto found = std::ranges::lower_bound(tiles, edge.tile);
      if (found == tiles.end() || *found != edge.tile) continue;
      neighbours.push_back(static_cast<idx_t>(found - tiles.begin()));
      spikes.push_back(edge.spikes);
    }
    starts.push_back(static_cast<idx_t>(neighbours.size()));
  }
  std::vector<idx_t> tile_weights = integer_weights(costs), edge_weights = integer_weights(spikes);
  std::vector<idx_t> sides(tiles.size());
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  options[METIS_OPTION_UFACTOR] = 10;  // in thousandths
  std::array shares = {static_cast<real_t>(share), static_cast<real_t>(1 - share)};
  idx_t count = static_cast<idx_t>(tiles.size()), constraints = 1, parts = 2, cut = 0;
  const int status = METIS_PartGraphRecursive(&count, &constraints, starts.data(), neighbours.data(),
                                              tile_weights.data(), nullptr, edge_weights.data(), &parts,
                                              shares.data(), nullptr, options.data(), &cut, sides.data());
  if (status != METIS_OK) fail("METIS could not cut a graph of {} tiles (status {})", tiles.size(), status);
  return sides;
}

// Shares `tiles`, which rank `first` holds, among the ranks from `first` to before `end`. METIS's own
// recursion writes complaints to standard output when parts have only a tile or two.
void cut_among(const Graph& graph, const Workload& work, const std::vector<uint32_t>& tiles, uint32_t first,
               uint32_t end, Placement& placement) {
  if (end - first == 1 || tiles.size() < 2) return;
  const auto speed_of_ranks_below = [&](uint32_t limit) {
    double sum = 0;
    for (uint32_t rank = first; rank < limit; ++rank) sum += 1 / work.slowness[rank];
    return sum;
  };
  const uint32_t middle = (first + end) / 2;
  const std::vector<idx_t> sides =
      bisect(graph, work, tiles, speed_of_ranks_below(middle) / speed_of_ranks_below(end));
  std::array<std::vector<uint32_t>, 2> halves;
  for (size_t i = 0; i < tiles.size(); ++i) halves.at(sides[i]).push_back(tiles[i]);
  for (const uint32_t tile : halves[1]) placement[tile] = middle;
  cut_among(graph, work, halves[0], first, middle, placement);
  cut_among(graph, work, halves[1], middle, end, placement);
}

}  // namespace

double spikes_of(const Network& network, const Workload& work, uint32_t tile) {
  const Tile& span = network.tiles()[tile];
  return work.spikes[span.population] * span.size / network.model().populations[span.population].size;
}

Placement cut_graph(const Network& network, const Workload& work) {
  Placement placement(network.tiles().size());
  cut_among(traffic_graph(network, work), work, tiles_owned(placement, 0), 0, work.ranks(), placement);
  return placement;
}

double cut_traffic(const Network& network, const Workload& work, const Placement& placement) {
  double traffic = 0;
  std::vector<double> row_length(work.ranks());
  for (uint32_t population = 0; population < work.spikes.size(); ++population) {
    std::ranges::fill(row_length, 0);
    for (const uint32_t p : network.population(population).outgoing) {
      const Projection& projection = network.model().projections[p];
      if (is_local(projection)) continue;
      const TileRange targets = network.tiles().of_population(projection.target);
      for (uint32_t tile = targets.begin; tile < targets.end; ++tile)
        row_length[placement[tile]] +=
            drawn_by_source(projection) ? network.mean_row_length(p, tile) : HUGE_VAL;
    }
    double receivers = 0;
    for (const double length : row_length) receivers += share_reached(length);
    const TileRange sources = network.tiles().of_population(population);
    for (uint32_t tile = sources.begin; tile < sources.end; ++tile) {
      std::map<uint32_t, uint64_t> near;  // by rank
      for (const LocalLink& link : local_links(network, tile)) near[placement[link.tile]] |= link.sampled;
      near.erase(placement[tile]);
      double reached = receivers - share_reached(row_length[placement[tile]]);
      for (const auto& [rank, sampled] : near)
        reached += share_of_sample(sampled) * (1 - share_reached(row_length[rank]));
      traffic += spikes_of(network, work, tile) * reached;
    }
  }
  return traffic;
}

}  // namespace spikehelm

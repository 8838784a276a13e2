// METIS counts cut edges, but a spike goes to a rank once, however many synapses it has there. This works on
// that true traffic, one tile at a time.
#include <cmath>
#include <map>
#include <numeric>

#include "engine/balance/spatial_traffic.h"
#include "engine/balance/strategies.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

constexpr size_t kMostCells = 1 << 22;
constexpr double kCertainRowLength = 30;
constexpr int kPasses = 2;

class TrafficModel {
 public:
  TrafficModel(const Network& network, const Workload& work, const Placement& placement)
      : work_(work),
        inputs_(placement.size()),
        cells_(work.ranks() * work.spikes.size()),
        owners_(placement),
        neighbours_(placement.size()) {
    for (uint32_t tile = 0; tile < placement.size(); ++tile) {
      const uint32_t population = network.tiles()[tile].population;
      std::map<uint32_t, double> lengths = {{population, 0}};
      for (const uint32_t p : network.population(population).incoming) {
        const Projection& projection = network.model().projections[p];
        if (is_local(projection)) continue;
        lengths[projection.source] +=
            drawn_by_source(projection) ? network.mean_row_length(p, tile) : kCertainRowLength;
      }
      for (const auto& [source, length] : lengths) {
        const double capped = std::min(length, kCertainRowLength);
        inputs_[tile].push_back(
            {source, capped, std::exp(-capped), source == population ? spikes_of(network, work, tile) : 0});
      }
      for (const LocalLink& link : local_links(network, tile)) {
        const double spikes = spikes_of(network, work, tile) * share_of_sample(link.sampled);
        neighbours_[tile].emplace_back(link.tile, spikes);
        neighbours_[link.tile].emplace_back(tile, spikes);
      }
      add_tile(tile, placement[tile], 1);
    }
  }

  // With a `sign` of -1, it takes the tile away from the rank.
  void add_tile(uint32_t tile, uint32_t rank, double sign) {
    owners_[tile] = rank;
    for (const Input& input : inputs_[tile]) {
      Cell& cell = cells_[rank * work_.spikes.size() + input.source];
      cell.row_length += sign * input.row_length;
      cell.missed = std::exp(-cell.row_length);
      cell.local_spikes += sign * input.own_spikes;
    }
  }

  // The traffic that the tile would add on a rank that does not hold it.
  double added_traffic(uint32_t tile, uint32_t rank) const {
    double added = 0;
    for (const Input& input : inputs_[tile]) {
      const Cell& cell = cells_[rank * work_.spikes.size() + input.source];
      const double remote = work_.spikes[input.source] - cell.local_spikes;
      added += (remote - input.own_spikes) * (1 - cell.missed * input.missed) - remote * (1 - cell.missed);
    }
    for (const auto& [other, spikes] : neighbours_[tile]) added += owners_[other] != rank ? spikes : 0;
    return added;
  }

 private:
  struct Input {
    uint32_t source;
    double row_length, missed, own_spikes;  // `missed` is the share of the sources with no synapse here
  };
  struct Cell {
    double row_length = 0, missed = 1, local_spikes = 0;
  };

  const Workload& work_;
  std::vector<std::vector<Input>> inputs_;  // by tile
  std::vector<Cell> cells_;                 // by rank and source population
  // Projections that join only neighbours count as edges, since few tiles share the spikes of one.
  Placement owners_;
  std::vector<std::vector<std::pair<uint32_t, double>>>
      neighbours_;  // by tile: another, and the spikes between
};

class Refiner {
 public:
  Refiner(const Network& network, const Workload& work, Placement placement, double longest)
      : work_(work),
        traffic_(network, work, placement),
        times_(rank_times(work, placement)),
        placement_(std::move(placement)),
        longest_(longest) {}

  // Each rank that has too much gives up the tiles that add the least traffic for the time that they free.
  void even_out() {
    for (uint32_t rank = 0; rank < work_.ranks(); ++rank) {
      for (bool moved = true; moved && times_[rank] > longest_;) {
        Move best;
        for (const uint32_t tile : tiles_owned(placement_, rank)) {
          Move move = cheapest_move(tile);
          move.traffic /= std::min(time_of(tile, rank), times_[rank] - longest_);
          if (work_.costs[tile] > 0 && move.traffic < best.traffic) best = move;
        }
        moved = best.traffic < HUGE_VAL;
        if (moved) apply(best);
      }
    }
  }

  void save_traffic() {
    for (uint32_t tile = 0; tile < placement_.size(); ++tile) {
      if (const Move move = cheapest_move(tile); move.traffic < 0) apply(move);
    }
  }

  const Placement& placement() const { return placement_; }

 private:
  struct Move {
    uint32_t tile = 0, rank = 0;
    double traffic = HUGE_VAL;
  };

  double time_of(uint32_t tile, uint32_t rank) const { return work_.costs[tile] * work_.slowness[rank]; }

  // Among many ranks, only the idlest and the owners of the tile's neighbours in the model are tried.
  std::vector<uint32_t> destinations(uint32_t tile) const {
    constexpr size_t kReach = 16;
    std::vector<uint32_t> ranks(std::min<size_t>(work_.ranks(), 2 * kReach));
    std::iota(ranks.begin(), ranks.end(), 0);
    if (ranks.size() == work_.ranks()) return ranks;
    ranks = {static_cast<uint32_t>(std::ranges::min_element(times_) - times_.begin())};
    for (size_t near = tile - std::min<size_t>(tile, kReach);
         near < std::min(tile + kReach, placement_.size()); ++near) {
      if (placement_[near] != ranks.back()) ranks.push_back(placement_[near]);
    }
    return ranks;
  }

  Move cheapest_move(uint32_t tile) {
    const uint32_t owner = placement_[tile];
    traffic_.add_tile(tile, owner, -1);
    const double present = traffic_.added_traffic(tile, owner);
    Move best{tile};
    for (const uint32_t rank : destinations(tile)) {
      if (rank == owner || times_[rank] + time_of(tile, rank) > longest_) continue;
      if (const double traffic = traffic_.added_traffic(tile, rank) - present; traffic < best.traffic)
        best = {tile, rank, traffic};
    }
    traffic_.add_tile(tile, owner, 1);
    return best;
  }

  void apply(const Move& move) {
    const uint32_t owner = std::exchange(placement_[move.tile], move.rank);
    traffic_.add_tile(move.tile, owner, -1);
    traffic_.add_tile(move.tile, move.rank, 1);
    times_[owner] -= time_of(move.tile, owner);
    times_[move.rank] += time_of(move.tile, move.rank);
  }

  const Workload& work_;
  TrafficModel traffic_;
  std::vector<double> times_;
  Placement placement_;
  double longest_;
};

}  // namespace

Placement refine_cut(const Network& network, const Workload& work, Placement placement, double longest) {
  if (work.ranks() * work.spikes.size() > kMostCells) return placement;
  Refiner refiner(network, work, std::move(placement), longest);
  for (int pass = 0; pass < kPasses; ++pass) {
    refiner.even_out();
    refiner.save_traffic();
  }
  return refiner.placement();
}

}  // namespace spikehelm

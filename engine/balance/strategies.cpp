#include "engine/balance/strategies.h"

#include <map>

#include "engine/balance/spatial_traffic.h"
#include "engine/base/knapsack.h"

namespace spikehelm {
namespace {

// A cut along light edges is worth a little imbalance, so it is evened out less.
constexpr double kGoodEnough = 0.99, kGoodEnoughForCut = 0.97;

// Evening out the last few percent would make some quiet area uneven, which may be the next to get busy.
constexpr double kGoodEnoughForSpread = 0.95;

// Refining is a local search, so it starts from METIS's cut, from the curve's and from the present placement.
Placement least_traffic(const Network& network, const Workload& work) {
  const double longest = std::max(ideal_time(work) / kGoodEnoughForCut, std::ranges::max(work.costs));
  std::vector<Placement> cuts = {cut_graph(network, work), cut_curve(curve_order(network), work),
                                 work.present};
  std::vector<std::pair<double, double>> scores;
  for (Placement& cut : cuts) {
    cut = refine_cut(network, work, std::move(cut), longest);
    if (std::ranges::max(rank_times(work, cut)) > longest)
      cut = knapsack(work.costs, std::move(cut), work.ranks(), kGoodEnoughForCut, work.slowness);
    scores.emplace_back(std::max(std::ranges::max(rank_times(work, cut)), 1.01 * longest),
                        cut_traffic(network, work, cut));
  }
  return unless_scattered(network, work, cuts[std::ranges::min_element(scores) - scores.begin()],
                          curve_order(network));
}

// Balances each area by itself, so that the ranks stay even whichever gets busy. An area with too few tiles
// for that stays as it is.
Placement spread_areas(const Network& network, const Workload& work) {
  std::map<std::string, std::vector<uint32_t>> by_area;
  for (uint32_t tile = 0; tile < work.present.size(); ++tile)
    by_area[network.model().populations[network.tiles()[tile].population].area()].push_back(tile);
  Placement placement = work.present;
  for (const auto& [area, tiles] : by_area) {
    if (tiles.size() < size_t{2} * work.ranks()) continue;
    std::vector<double> costs;
    std::vector<uint32_t> owners;
    for (const uint32_t tile : tiles) {
      costs.push_back(work.costs[tile]);
      owners.push_back(placement[tile]);
    }
    owners = knapsack(costs, std::move(owners), work.ranks(), kGoodEnough, work.slowness);
    for (size_t i = 0; i < tiles.size(); ++i) placement[tiles[i]] = owners[i];
  }
  return placement;
}

}  // namespace

Placement keep_owners(Placement parts, const Workload& work) {
  using Pair = std::pair<uint32_t, uint32_t>;  // a part and a rank
  std::map<Pair, double> shared;
  for (size_t tile = 0; tile < parts.size(); ++tile)
    shared[{parts[tile], work.present[tile]}] += work.bytes[tile] + 1;
  std::vector<std::pair<Pair, double>> largest_first(shared.begin(), shared.end());
  std::ranges::stable_sort(largest_first, std::greater(), [](const auto& entry) { return entry.second; });

  const uint32_t none = work.ranks();
  std::vector<uint32_t> rank_of(work.ranks(), none);
  std::vector<bool> taken(work.ranks());
  const auto try_assign = [&](uint32_t part, uint32_t rank) {
    if (rank_of[part] != none || taken[rank] || work.slowness[part] != work.slowness[rank]) return;
    rank_of[part] = rank;
    taken[rank] = true;
  };
  for (const auto& entry : largest_first) try_assign(entry.first.first, entry.first.second);
  for (uint32_t part = 0; part < work.ranks(); ++part) {
    for (uint32_t rank = 0; rank_of[part] == none; ++rank) try_assign(part, rank);
  }
  for (uint32_t& owner : parts) owner = rank_of[owner];
  return parts;
}

Placement propose(Strategy strategy, const Network& network, const Workload& work) {
  if (strategy == Strategy::knapsack) {
    if (!work.spreads_areas)
      return knapsack(work.costs, work.present, work.ranks(), kGoodEnough, work.slowness);
    return knapsack(work.costs, spread_areas(network, work), work.ranks(), kGoodEnoughForSpread,
                    work.slowness);
  }
  return keep_owners(
      strategy == Strategy::sfc ? cut_curve(curve_order(network), work) : least_traffic(network, work), work);
}

}  // namespace spikehelm

#include "engine/backends/cpu/grouping.h"

#include <algorithm>
#include <set>

#include "engine/backends/cpu/bundle_plan.h"
#include "engine/base/arithmetic.h"
#include "engine/base/knapsack.h"

namespace spikehelm::cpu {
namespace {

// Longer rows are cheaper to walk, until the sums outgrow the second-level cache.
constexpr uint32_t kGroupSums = 48 * 1024;

std::vector<uint32_t> assign_threads(const Share& share, uint32_t threads,
                                     std::span<const GroupPlan> present) {
  std::vector<uint32_t> owners = split_in_order(share.costs, threads);
  if (present.empty()) return knapsack(share.costs, std::move(owners), threads, 0.995);
  for (const GroupPlan& group : present) {
    for (const uint32_t tile : group.tiles) {
      const auto found = std::ranges::lower_bound(share.tiles, tile);
      if (found != share.tiles.end() && *found == tile) owners[found - share.tiles.begin()] = group.thread;
    }
  }
  return knapsack(share.costs, std::move(owners), threads, 0.95);
}

template <class Tiles>
uint64_t sums_of(const Network& network, const Tiles& tiles) {
  uint64_t sums = 0;
  for (const uint32_t tile : tiles) sums += sum_count(network, tile);
  return sums;
}

void cut_evenly(const Network& network, const std::set<uint32_t>& tiles, uint32_t thread,
                std::vector<GroupPlan>& plans) {
  std::vector<double> sums;
  sums.reserve(tiles.size());
  uint32_t most = kGroupSums;
  for (const uint32_t tile : tiles) {
    sums.push_back(sum_count(network, tile));
    most = std::min(most, kMaxGroupSums - sum_count(network, tile));  // an even cut can pass it by one tile
  }
  const std::vector<uint32_t> group_of =
      split_in_order(sums, std::max<uint64_t>(divide_up(sums_of(network, tiles), most), 1));
  size_t i = 0;
  for (const uint32_t tile : tiles) {
    if (i == 0 || group_of[i] != group_of[i - 1]) plans.push_back({{}, thread});
    plans.back().tiles.push_back(tile);
    ++i;
  }
}

}  // namespace

std::vector<GroupPlan> plan_groups(const Network& network, const Share& share, uint32_t threads,
                                   std::span<const GroupPlan> present) {
  std::vector<uint32_t> held;
  for (const GroupPlan& group : present) held.insert(held.end(), group.tiles.begin(), group.tiles.end());
  std::ranges::sort(held);
  if (held == share.tiles) return {present.begin(), present.end()};

  const std::vector<uint32_t> owners = assign_threads(share, threads, present);
  std::vector<std::set<uint32_t>> loose(threads);
  for (size_t i = 0; i < owners.size(); ++i) loose[owners[i]].insert(share.tiles[i]);

  std::vector<GroupPlan> plans;
  for (const GroupPlan& group : present) {
    std::set<uint32_t>& tiles = loose[group.thread];
    if (!std::ranges::includes(tiles, group.tiles)) continue;
    // A small group is merged with its neighbours instead, or repeated moves would leave only small groups.
    if (2 * sums_of(network, group.tiles) < std::min<uint64_t>(kGroupSums, sums_of(network, tiles))) continue;
    plans.push_back(group);
    for (const uint32_t tile : group.tiles) tiles.erase(tile);
  }
  for (uint32_t thread = 0; thread < threads; ++thread) cut_evenly(network, loose[thread], thread, plans);
  return plans;
}

}  // namespace spikehelm::cpu

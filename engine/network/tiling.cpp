#include "engine/network/tiling.h"

#include <algorithm>
#include <bit>

#include "engine/base/arithmetic.h"
#include "engine/dynamics/neuron_task.h"
#include "engine/kernel/poisson_step.h"
#include "engine/model/parameters.h"
#include "engine/network/spike.h"

namespace spikehelm {
namespace {

// Many ports make for smaller tiles, so that no tile has more sums than the largest one with two channels.
uint64_t largest_tile(const Population& population, uint64_t of_model) {
  static_assert(limits::kSmallestTile == kernel::kWidestLanes && limits::kLargestTile == kMaxTileSize);
  const uint64_t wanted = population.tile_size.value_or(of_model);
  if (!population.neuron->first_receptor) return wanted;
  return std::min<uint64_t>(
      wanted, std::bit_floor(dynamics::kMaxChannels * kMaxTileSize / channels_in_use(population)));
}

}  // namespace

Tiling::Tiling(const Model& model) {
  // A few dozen tiles, so that even a small model has something to balance.
  constexpr uint64_t kTilesWanted = 48;
  uint64_t neurons = 0;
  for (const Population& population : model.populations) neurons += population.size;
  const uint64_t of_model =
      std::clamp<uint64_t>(std::bit_ceil(neurons / kTilesWanted), kernel::kWidestLanes, kMaxTileSize);

  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    first_tile_.push_back(size());
    const uint64_t total = model.populations[p].size;
    if (total == 0) continue;
    const uint64_t largest = largest_tile(model.populations[p], of_model);
    const uint64_t even = divide_up(total, divide_up(total, largest));
    const uint64_t each = round_up(even, std::min<uint64_t>(largest, kernel::kPoissonBatch));
    for (uint64_t first = 0; first < total; first += each) {
      tiles_.push_back(
          {p, static_cast<uint32_t>(first), static_cast<uint32_t>(std::min(each, total - first))});
    }
  }
  first_tile_.push_back(size());
}

std::vector<uint32_t> tiles_owned(const Placement& placement, uint32_t rank) {
  std::vector<uint32_t> tiles;
  for (uint32_t tile = 0; tile < placement.size(); ++tile) {
    if (placement[tile] == rank) tiles.push_back(tile);
  }
  return tiles;
}

}  // namespace spikehelm

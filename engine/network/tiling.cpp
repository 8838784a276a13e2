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
uint64_t largest_whole(const Population& population, uint64_t of_model) {
  static_assert(limits::kSmallestTile == kernel::kBatchLanes && limits::kLargestTile == kMaxTileSize);
  const uint64_t wanted = population.tile_size.value_or(of_model);
  if (!population.neuron->first_receptor) return wanted;
  return std::min<uint64_t>(
      wanted, std::bit_floor(dynamics::kMaxChannels * kMaxTileSize / channels_in_use(population)));
}

// The size of the fewest equal tiles that hold `total` neurons.
uint64_t even_size(uint64_t total, uint64_t largest) {
  return round_up(divide_up(total, divide_up(total, largest)),
                  std::min<uint64_t>(largest, kernel::kPoissonBatch));
}

}  // namespace

Tiling::Tiling(const Model& model, uint32_t largest) : largest_(largest) {
  static_assert(kSmallestSplit == kernel::kPoissonBatch);
  // A few dozen tiles, so that even a small model has something to balance.
  constexpr uint64_t kTilesWanted = 48;
  uint64_t neurons = 0;
  for (const Population& population : model.populations) neurons += population.size;
  const uint64_t of_model =
      std::clamp<uint64_t>(std::bit_ceil(neurons / kTilesWanted), kernel::kBatchLanes, kMaxTileSize);

  uint32_t whole = 0;
  for (uint32_t p = 0; p < model.populations.size(); ++p) {
    first_tile_.push_back(size());
    Wholes& wholes = wholes_.emplace_back();
    const uint64_t total = model.populations[p].size;
    if (total == 0) continue;
    const uint64_t each = even_size(total, largest_whole(model.populations[p], of_model));
    const uint64_t part = model.populations[p].sheet || each <= largest ? each : even_size(each, largest);
    wholes = {static_cast<uint32_t>(each), static_cast<uint32_t>(divide_up(each, part))};
    for (uint64_t first = 0; first < total; first += each, ++whole) {
      const uint64_t neurons_of_whole = std::min(each, total - first);
      for (uint64_t offset = 0; offset < neurons_of_whole; offset += part) {
        tiles_.push_back({p, static_cast<uint32_t>(first + offset),
                          static_cast<uint32_t>(std::min(part, neurons_of_whole - offset))});
        origins_.push_back({whole, static_cast<uint32_t>(offset)});
      }
    }
  }
  first_tile_.push_back(size());
}

uint32_t largest_tile_for(const Model& model, uint32_t ranks) {
  // Each part draws its whole tile's rows, and a smaller one would mostly draw in vain.
  constexpr uint32_t kSmallestCheapPart = 512;
  // Saved weights lie in the order of the tiles, and their export must not depend on the ranks.
  if (std::ranges::any_of(model.projections, &Projection::record_weights)) return kNoSplit;
  uint32_t largest = kNoSplit;
  while (ranks > 1 && largest > kSmallestCheapPart && Tiling(model, largest).size() < uint64_t{2} * ranks)
    largest /= 2;
  return largest;
}

std::optional<uint32_t> largest_tile_giving(const Model& model, uint64_t tiles) {
  for (uint32_t largest = kNoSplit; largest >= kSmallestSplit; largest /= 2) {
    if (Tiling(model, largest).size() == tiles) return largest;
  }
  return std::nullopt;
}

std::vector<uint32_t> tiles_owned(const Placement& placement, uint32_t rank) {
  std::vector<uint32_t> tiles;
  for (uint32_t tile = 0; tile < placement.size(); ++tile) {
    if (placement[tile] == rank) tiles.push_back(tile);
  }
  return tiles;
}

}  // namespace spikehelm

#pragma once

#include <optional>
#include <vector>

#include "engine/model/limits.h"
#include "engine/model/model.h"

namespace spikehelm {

// A run of neurons of one population, with their incoming synapses: the unit of ownership, cost and
// migration.
struct Tile {
  uint32_t population = 0;
  uint32_t first = 0;  // within the population
  uint32_t size = 0;

  bool operator==(const Tile&) const = default;
};

struct TileRange {
  uint32_t begin = 0, end = 0;

  uint32_t size() const { return end - begin; }
  bool contains(uint32_t tile) const { return tile >= begin && tile < end; }
};

// The rank that owns each tile.
using Placement = std::vector<uint32_t>;

std::vector<uint32_t> tiles_owned(const Placement& placement, uint32_t rank);

// Where a tile lies in the whole one that it was split from.
struct TileOrigin {
  uint32_t whole = 0, offset = 0;
};

// The bounds on a tile's neurons that splitting can keep. Poisson input is drawn for 64 neurons at once.
constexpr uint32_t kSmallestSplit = 64, kNoSplit = limits::kLargestTile;

// The model alone fixes the whole tiles. Random draws are keyed on those, so a change to them changes every
// run's spikes. Splitting them into smaller tiles changes none.
class Tiling {
 public:
  // `largest` is a power of two from kSmallestSplit to kNoSplit. The tiles of sheets stay whole.
  explicit Tiling(const Model& model, uint32_t largest = kNoSplit);

  uint32_t size() const { return static_cast<uint32_t>(tiles_.size()); }
  const Tile& operator[](uint32_t tile) const { return tiles_[tile]; }
  TileOrigin origin(uint32_t tile) const { return origins_[tile]; }
  uint32_t largest() const { return largest_; }

  TileRange of_population(uint32_t population) const {
    return {first_tile_[population], first_tile_[population + 1]};
  }
  uint32_t tile_of(uint32_t population, uint32_t neuron) const {
    const auto [whole_size, parts] = wholes_[population];
    const uint32_t first = first_tile_[population];
    return first + neuron / whole_size * parts + (parts > 1 ? neuron % whole_size / tiles_[first].size : 0);
  }

 private:
  struct Wholes {
    uint32_t size = 1, parts = 1;  // of all but a population's last
  };

  uint32_t largest_;
  std::vector<Tile> tiles_;
  std::vector<TileOrigin> origins_;
  std::vector<uint32_t> first_tile_;
  std::vector<Wholes> wholes_;  // by population
};

// The default bound: it gives each rank two tiles, as far as splitting stays cheap.
uint32_t largest_tile_for(const Model& model, uint32_t ranks);

// The bound that gives this many tiles, if any does.
std::optional<uint32_t> largest_tile_giving(const Model& model, uint64_t tiles);

}  // namespace spikehelm

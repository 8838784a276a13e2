#pragma once

#include <vector>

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

// Fixed by the model alone. Random draws are keyed on tiles, so a change here changes every run's spikes.
class Tiling {
 public:
  explicit Tiling(const Model& model);

  uint32_t size() const { return static_cast<uint32_t>(tiles_.size()); }
  const Tile& operator[](uint32_t tile) const { return tiles_[tile]; }

  TileRange of_population(uint32_t population) const {
    return {first_tile_[population], first_tile_[population + 1]};
  }
  uint32_t tile_of(uint32_t population, uint32_t neuron) const {
    return first_tile_[population] + neuron / tiles_[first_tile_[population]].size;
  }

 private:
  std::vector<Tile> tiles_;
  std::vector<uint32_t> first_tile_;
};

}  // namespace spikehelm

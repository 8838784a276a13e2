#pragma once

#include "engine/network/boxes.h"
#include "engine/network/tiling.h"

namespace spikehelm {

// The key of a random sheet's positions.
uint64_t position_key(uint64_t seed, uint32_t population);

// The neurons of one sheet in the order of a Hilbert curve, which is that of its tiles. All sheets of a model
// follow one curve, so that tiles of different populations that lie together have keys close together.
struct SheetLayout {
  static constexpr uint32_t kBatch = 16;

  // The population must have a sheet and a neuron.
  SheetLayout(const Model& model, const Tiling& tiling, uint32_t population, uint64_t seed);

  uint32_t size() const { return static_cast<uint32_t>(points.size()); }
  Box box_of(uint64_t first_place, uint64_t count) const;  // it stops at the last place

  // Ascending. In three dimensions the disc reaches through all z.
  std::vector<uint32_t> places_in_disc(double x, double y, double radius) const;

  Geometry geometry;
  double margin = 0;                      // around every box; it is far above the rounding of a coordinate
  std::vector<uint32_t> neurons, places;  // each is the inverse of the other
  std::vector<Point> points;              // by place
  BoxTree batches;                        // of kBatch places each
  BoxTree tiles;
  uint32_t first_tile = 0;
  std::vector<uint64_t> tile_keys;  // where the middle of each tile lies on the curve
};

}  // namespace spikehelm

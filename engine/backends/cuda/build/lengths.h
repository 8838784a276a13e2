#pragma once

#include "engine/backends/cuda/build/context.h"

namespace spikehelm::cuda {

// The row lengths of some source tiles, for one projection into one tile.
struct LengthJob {
  uint32_t projection = 0, tile = 0;
  TileRange sources;
  uint64_t first_length = 0;
};

// Adds to `lengths`, so jobs may overlap. The device picks the sources of a fixed total. The host draws
// the lengths of the other rules, as they come from a table of doubles.
void add_row_lengths(const BuildContext& context, std::span<const LengthJob> jobs, Span<uint32_t> lengths);

}  // namespace spikehelm::cuda

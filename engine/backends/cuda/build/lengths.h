#pragma once

#include "engine/backends/cuda/build/site.h"

namespace spikehelm::cuda {

// The row lengths of some source tiles, for one projection into one tile.
struct LengthJob {
  uint32_t projection = 0, tile = 0;
  TileRange sources;
  uint64_t first_length = 0;
};

// Adds to `lengths`, so jobs may overlap. The device throws the synapses of a fixed total at their sources.
// The other rules take a number for each row from a table of doubles, which the host does.
void add_row_lengths(const Site& site, std::span<const LengthJob> jobs, Span<uint32_t> lengths);

}  // namespace spikehelm::cuda

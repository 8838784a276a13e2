// What the CUDA back end would hold for a share. It draws nothing and needs no GPU.
#pragma once

#include "engine/network/backend.h"

namespace spikehelm::cuda {

// What a rank has already, and need not build again.
struct Kept {
  std::optional<MemoryLevel> level;  // at which it holds the same tiles
  bool routes = false;
  // In a move, the present tiles and their level. Those that stay keep their synapses.
  std::span<const uint32_t> tiles;
  MemoryLevel level_of_tiles = MemoryLevel::starts;
};

Footprint predict_footprint(const Network& network, const Share& share, const Kept& kept = {},
                            bool build_on_host = false, uint32_t threads = 1);

// The part of the tiles' synapses that is expected to come from the tiles themselves.
double local_fraction(const Network& network, std::span<const uint32_t> tiles);

}  // namespace spikehelm::cuda

// What a back end reads from a tile for the variables that are recorded or watched.
#pragma once

#include "engine/network/backend.h"

namespace spikehelm {

// A neuron of a tile whose potential is recorded or watched. That is the first row of the tile's state.
struct TileProbe {
  uint32_t index = 0, column = 0;
  double offset_mv = 0;  // what the stored potential is relative to

  float potential(float state) const { return static_cast<float>(offset_mv + state); }
};

// In order of index.
std::vector<TileProbe> make_probes(const Network& network, uint32_t tile,
                                   std::span<const Watched> watched = {});

}  // namespace spikehelm

// What placements need to know of the projections that join only neighbours.
#pragma once

#include "engine/balance/workload.h"
#include "engine/network/network.h"

namespace spikehelm {

// The same tiles, but those of populations that such projections join come together, along their Hilbert
// curve. They stand where the first of them stood.
std::vector<uint32_t> following_space(const Network& network, std::vector<uint32_t> order);

// Evening out a cut along the curve scatters the tiles of sheets. If the model has such projections, this
// returns the cut unless `evened` shortens the longest time by over 5%, or sends less.
Placement unless_scattered(const Network& network, const Workload& work, Placement evened,
                           std::span<const uint32_t> order);

// The neurons of one tile that can reach another.
struct LocalLink {
  uint32_t tile = 0;
  uint64_t sampled = 0;  // a bit for each of 64 neurons that are spread over the source tile
};

// In order of target tile.
std::vector<LocalLink> local_links(const Network& network, uint32_t source_tile);

// The share of the tile's neurons that these bits stand for.
double share_of_sample(uint64_t sampled);

}  // namespace spikehelm

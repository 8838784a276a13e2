#pragma once

#include <stop_token>

#include "engine/model/synapse_list.h"
#include "engine/network/network.h"

namespace spikehelm {

// Draws the synapses of a spatial projection into one tile, with places for their ends. No other tile's draws
// are needed. Throws InputError if a target has too few sources for its in-degree, and returns early if asked
// to stop.
std::vector<ListedSynapse> draw_spatial_synapses(const Network& network, uint32_t projection, uint32_t tile,
                                                 const std::stop_token& stop = {});

}  // namespace spikehelm

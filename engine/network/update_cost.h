// What a step of a tile costs, in the time that one number of a leaky neuron's state takes.
#pragma once

#include "engine/network/neurons.h"

namespace spikehelm {

// Setting up a tile's step takes as long as this many leaky neurons, by a fit to runs of `cortex` at five
// scales on a CPU. Without it, a rank with many small tiles would pass for a slow one.
constexpr double kNeuronsPerTileStep = 64;

inline double relative_update_cost(const Network& network, uint32_t tile) {
  const Tile& span = network.tiles()[tile];
  const double per_neuron = network.model().populations[span.population].neuron->update_cost;
  return state_size(network, tile) * (per_neuron + kNeuronsPerTileStep / tile_stride(span));
}

}  // namespace spikehelm

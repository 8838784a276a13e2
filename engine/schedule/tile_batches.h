// Tiles' state as a checkpoint has it: rows of float32 with no padding, so that it fits any vector width. It
// passes through rank 0 in batches, which bounds the memory that a checkpoint takes.
#pragma once

#include "engine/network/neurons.h"
#include "engine/backends/prediction.h"

namespace spikehelm {

inline size_t packed_size(const Network& network, uint32_t tile) {
  const Tile& span = network.tiles()[tile];
  return size_t{state_size(network, tile)} / tile_stride(span) * span.size;
}

inline void pack_state(const Tile& tile, const TileState& state, std::vector<float>& packed) {
  for (size_t row = 0; row < state.size(); row += tile_stride(tile))
    packed.insert(packed.end(), &state[row], &state[row] + tile.size);
}

inline TileState unpack_state(const Network& network, uint32_t tile, const float* packed) {
  const Tile& span = network.tiles()[tile];
  TileState state(state_size(network, tile));
  for (size_t row = 0; row < state.size(); row += tile_stride(span), packed += span.size)
    std::copy_n(packed, span.size, &state[row]);
  return state;
}

inline std::vector<TileRange> tile_batches(const Network& network) {
  using planning::kTilesPerBatch;
  std::vector<TileRange> batches;
  for (uint32_t first = 0; first < network.tiles().size(); first += kTilesPerBatch)
    batches.push_back({first, std::min(first + kTilesPerBatch, network.tiles().size())});
  return batches;
}

}  // namespace spikehelm

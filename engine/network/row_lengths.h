// How many synapses each source neuron has in a target tile, for the rules that are drawn by source.
#pragma once

#include <span>

#include "engine/network/network.h"

namespace spikehelm {

// Writes one length for each neuron of the tiles `sources`, which are some or all of the source population.
// Any range gives the same lengths, so a sender can work out its own rows without the others. For a part of a
// split tile, they are the lengths of the whole tile's rows.
void draw_row_lengths(const Network& network, uint32_t projection, uint32_t tile, TileRange sources,
                      std::span<uint32_t> lengths);

// A tile's share of its whole tile's synapses, for counting without drawing. The parts' shares add up
// exactly.
uint64_t share_of_synapses(const Network& network, uint32_t tile, uint64_t of_whole);

// Under a fixed total with multapses, each of a tile's synapses picks its source at random. The picks are
// independent, so a GPU can make them in any order.
struct Scatter {
  kernel::Sequence sequence;  // its last word counts batches of kernel::kScatterBatch
  uint32_t source_tile = 0;
  uint64_t count = 0;
};

inline bool is_scattered(const Projection& projection) {
  return projection.rule == Rule::fixed_total_number && projection.allow_multapses;
}

// The picks that draw_row_lengths() would make. No tile may be split.
std::vector<Scatter> plan_scatters(const Network& network, uint32_t projection, uint32_t tile,
                                   TileRange sources);

}  // namespace spikehelm

// How many synapses each source neuron has in a target tile, for the rules that are drawn by source.
#pragma once

#include <span>

#include "engine/network/network.h"

namespace spikehelm {

// The targets in `tile` that a source of `source_tile` may choose from.
uint32_t candidate_targets(const Network& network, const Projection& projection, uint32_t source_tile,
                           uint32_t tile);

// Writes one length for each neuron of the tiles `sources`, which are some or all of the source population.
// Any range gives the same lengths, so a sender can work out its own rows without the others.
void draw_row_lengths(const Network& network, uint32_t projection, uint32_t tile, TileRange sources,
                      std::span<uint32_t> lengths);

// A fixed total with multapses is thrown at random at the sources of each tile, which suits a GPU.
struct Throws {
  kernel::Sequence sequence;  // its last word counts batches of kernel::kThrowBatch
  uint32_t source_tile = 0;
  uint64_t count = 0;
};

inline bool is_thrown(const Projection& projection) {
  return projection.rule == Rule::fixed_total_number && projection.allow_multapses;
}

// What draw_row_lengths() would throw.
std::vector<Throws> plan_throws(const Network& network, uint32_t projection, uint32_t tile,
                                TileRange sources);

}  // namespace spikehelm

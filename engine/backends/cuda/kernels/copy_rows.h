// Carries stored synapses over to the rows of another set of tiles.
#pragma once

#include "engine/backends/cuda/kernels/stored_synapses.h"

namespace spikehelm::cuda {

// The slots of one tile, and where they begin among those of the new set.
struct MovedSlots {
  uint32_t begin = 0, end = 0, new_begin = 0;
};

// Counts the synapses into the tiles of `moves` in their new rows' `cursors`, or, given room, places them
// there. Each thread of a team takes one stretch of a row, so that neighbours stay together.
struct CopyRows {
  Span<RowTile> row_tiles;
  Span<uint64_t> starts;
  StoredSynapses from;
  Span<MovedSlots> moves;  // ascending
  uint32_t team = 1;
  Span<uint32_t> new_first_row;  // by tile
  Span<uint64_t> cursors;
  StoredSynapses to;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    const uint32_t team_place = thread.lane % team;
    for (uint64_t row = thread.number() / team; row + 1 < starts.size; row += thread.count() / team) {
      const uint64_t length = starts[row + 1] - starts[row];
      const uint64_t begin = starts[row] + length * team_place / team,
                     end = starts[row] + length * (team_place + 1) / team;
      uint64_t kept = 0;
      for (uint64_t i = begin; i < end; ++i) kept += new_slot(from.get(i).slot()) != kNone ? 1 : 0;
      if (kept == 0) continue;
      const RowTile owner = owner_of_row(row_tiles, row);
      uint64_t at = atomic_add(cursors[new_first_row[owner.tile] + (row - owner.first_row)], kept);
      for (uint64_t i = begin; i < end && !to.empty(); ++i) {
        const Synapse synapse = from.get(i);
        if (const uint32_t slot = new_slot(synapse.slot()); slot != kNone)
          to.put(at++, {slot, synapse.delay(), synapse.weight(), synapse.wide()});
      }
    }
  }

  // kNone if the slot's tile has left.
  SPIKEHELM_PORTABLE uint32_t new_slot(uint32_t slot) const {
    const uint64_t found = partition_point(0, moves.size, [&](uint64_t i) { return moves[i].end <= slot; });
    if (found == moves.size || moves[found].begin > slot) return kNone;
    return moves[found].new_begin + (slot - moves[found].begin);
  }
};

}  // namespace spikehelm::cuda

#pragma once

#include "engine/backends/cuda/build/block_tables.h"
#include "engine/backends/cuda/build/row_index.h"
#include "engine/backends/cuda/build/synapse_arrays.h"
#include "engine/protocol/footprint.h"

namespace spikehelm::cuda {

// The synapses of a rank's tiles at one memory level. It never changes, so any thread may read it.
class Wiring {
 public:
  struct Stored {
    RowKind kind;
    std::shared_ptr<const SynapseArrays> synapses;  // shared with the level before
    RowIndex index;
    double mean_length = 0;  // of a row
  };

  // Nothing that `earlier` holds is drawn again. Its stored rows are shared if it has the same tiles, and
  // otherwise those of the tiles that stay are copied. It may be null.
  Wiring(const BuildContext& context, std::span<const uint32_t> tiles, Span<SourceTile> sources,
         MemoryLevel level, const Wiring* earlier);

  const std::vector<uint32_t>& tiles() const { return tiles_; }
  MemoryLevel level() const { return level_; }
  const std::vector<Stored>& stored() const { return stored_; }
  const BlockTables* redrawn() const { return redrawn_.get(); }  // null unless rows are drawn at each spike

  uint64_t synapses() const;
  void add_bytes(Footprint& held) const;

 private:
  const Stored* find(RowKind kind) const;

  std::vector<uint32_t> tiles_;
  MemoryLevel level_;
  std::vector<Stored> stored_;
  std::unique_ptr<BlockTables> redrawn_;
};

}  // namespace spikehelm::cuda

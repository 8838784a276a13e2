#pragma once

#include "engine/backends/cuda/build/context.h"
#include "engine/backends/cuda/build/row_plan.h"

namespace spikehelm::cuda {

// The row lengths of an earlier plan.
struct KnownLengths {
  RowPlan plan;
  Span<uint32_t> lengths;
};

// What the device needs to draw a set of rows. At the procedural level it is all that a rank keeps of them.
class BlockTables {
 public:
  // Only rows that are drawn by source have lengths. Those that are `known` are copied and not drawn.
  BlockTables(const BuildContext& context, const RowPlan& plan, RowKind kind, const KnownLengths& known = {});

  Blocks view() const {
    return {views_.span(), first_view_.span(), lengths_.span(), weights_.span(), delays_.span()};
  }
  uint64_t synapses() const { return synapses_; }
  uint32_t most_blocks() const { return most_blocks_; }  // of one source
  uint64_t bytes() const {
    return views_.bytes() + first_view_.bytes() + lengths_.bytes() + weights_.bytes() + delays_.bytes();
  }

 private:
  Array<BlockView> views_;
  Array<uint32_t> first_view_, lengths_, delays_;
  Array<int32_t> weights_;
  uint64_t synapses_ = 0;
  uint32_t most_blocks_ = 0;
};

}  // namespace spikehelm::cuda

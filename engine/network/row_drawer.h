#pragma once

#include "engine/network/network.h"

namespace spikehelm {

// Draws the rows of one projection into one tile, as the words of kernel/row_draw.h. A row depends only on
// the seed, the projection, the source and the tile.
class RowDrawer {
 public:
  // Words past the end of a row that draw() may overwrite.
  static constexpr uint32_t kOverrun = kernel::kBatchWords;

  RowDrawer(const Network& network, uint32_t projection, uint32_t tile);

  // For a fixed in-degree only the codes are drawn, and the caller puts in the targets.
  void draw(uint32_t source, uint32_t length, uint32_t* synapses) const {
    const bool skips_self = source - self_first_ < self_count_;
    draw_synapses_({key_, source, tile_}, targets_ - (skips_self ? 1 : 0), length, synapses);
    if (skips_self || choice_ != Choice::independent) choose_targets(source, skips_self, length, synapses);
  }

 private:
  enum class Choice : uint8_t { independent, distinct, all, same_index };

  void choose_targets(uint32_t source, bool skips_self, uint32_t length, uint32_t* synapses) const;

  decltype(kernel::Kernels::draw_synapses) draw_synapses_;
  uint64_t key_;
  uint32_t tile_, targets_;
  uint32_t self_first_, self_count_ = 0;  // the sources that may not target themselves here
  Choice choice_ = Choice::independent;
};

}  // namespace spikehelm

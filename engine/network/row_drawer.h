#pragma once

#include "engine/network/network.h"

namespace spikehelm {

kernel::RowRule make_row_rule(const Network& network, uint32_t projection, uint32_t tile);

// Draws the rows of one projection into one tile, as the words of kernel/row_draw.h. A row depends only on
// the seed, the projection, the source and the whole tile.
class RowDrawer {
 public:
  // Words past the end of a row that draw() may overwrite.
  static constexpr uint32_t kOverrun = 2 * kernel::kBatchWords;

  RowDrawer(const Network& network, uint32_t projection, uint32_t tile)
      : draw_synapses_(network.kernels().draw_synapses), rule_(make_row_rule(network, projection, tile)) {}

  // For a fixed in-degree only the codes are drawn, and the caller puts in the targets.
  void draw(uint32_t source, uint32_t length, uint32_t* synapses) const {
    draw_synapses_(rule_.sequence(source), rule_.candidates(source), length, synapses);
    if (rule_.skips_self(source) || rule_.choice != kernel::RowRule::Choice::independent)
      choose_targets(source, length, synapses);
  }

  // Moves the synapses of a split tile's part to the front of a drawn row, with their wide weights if there
  // are any, and returns how many they are.
  bool is_split() const { return rule_.is_split(); }
  uint32_t keep_own(uint32_t length, uint32_t* synapses, int32_t* wide_weights = nullptr) const;

 private:
  void choose_targets(uint32_t source, uint32_t length, uint32_t* synapses) const;

  decltype(kernel::Kernels::draw_synapses) draw_synapses_;
  kernel::RowRule rule_;
};

// The weights of one row of a wide projection, which take the place of its weight codes. It overruns
// `weights` as RowDrawer does.
void draw_wide_weights(const Network& network, uint32_t projection, uint32_t tile, uint32_t source,
                       uint32_t length, int32_t* weights);

}  // namespace spikehelm

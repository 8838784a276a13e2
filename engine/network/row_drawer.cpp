#include "engine/network/row_drawer.h"

#include <bitset>

#include "engine/network/random.h"

namespace spikehelm {

RowDrawer::RowDrawer(const Network& network, uint32_t projection, uint32_t tile)
    : draw_synapses_(network.kernels().draw_synapses),
      key_(key_for(network.seed(), Purpose::row, projection)),
      tile_(tile),
      targets_(network.tiles()[tile].size),
      self_first_(network.tiles()[tile].first) {
  const Projection& rule = network.model().projections[projection];
  if (!drawn_by_source(rule.rule)) return;
  if (rule.source == rule.target && !rule.allow_autapses) self_count_ = targets_;
  if (rule.rule == Rule::all_to_all) {
    choice_ = Choice::all;
  } else if (rule.rule == Rule::one_to_one) {
    choice_ = Choice::same_index;
  } else if (rule.rule == Rule::pairwise_bernoulli || !rule.allow_multapses) {
    choice_ = Choice::distinct;
  }
}

void RowDrawer::choose_targets(uint32_t source, bool skips_self, uint32_t length, uint32_t* synapses) const {
  using kernel::with_target;
  const uint32_t own_index = source - self_first_;
  if (choice_ == Choice::same_index) {
    synapses[0] = with_target(synapses[0], own_index);
  } else if (choice_ == Choice::all) {
    for (uint32_t i = 0; i < length; ++i) synapses[i] = with_target(synapses[i], i);
  } else if (choice_ == Choice::distinct) {
    // Floyd's sampling: one draw for each member, with no retries.
    RandomStream random({hash_words(key_, Purpose::distinct), source, tile_});
    std::bitset<kMaxTileSize> taken;
    uint32_t top = targets_ - (skips_self ? 1 : 0) - length;
    for (uint32_t i = 0; i < length; ++i, ++top) {
      const uint32_t drawn = random.below(top + 1);
      const uint32_t target = taken[drawn] ? top : drawn;
      taken[target] = true;
      synapses[i] = with_target(synapses[i], target);
    }
  }
  if (!skips_self) return;
  for (uint32_t i = 0; i < length; ++i) {
    if (kernel::target_of(synapses[i]) >= own_index) synapses[i] += 1U << kernel::kTargetShift;
  }
}

}  // namespace spikehelm

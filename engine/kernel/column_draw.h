// Draws the sources of one target neuron under a fixed in-degree, keyed on that neuron.
#pragma once

#include "engine/kernel/random_stream.h"

namespace spikehelm::kernel {

struct ColumnRule {
  // Scaling a 32-bit word favours some sources by up to choices / 2^32.
  static constexpr uint32_t kLargestScaled = 1 << 20;

  uint64_t key = 0;
  uint32_t indegree = 0, choices = 0;
  bool distinct = false, skips_self = false;

  // Whether each source comes from one word, so that they can be drawn in any order.
  constexpr bool scales_words() const { return !distinct && choices <= kLargestScaled; }
  constexpr uint32_t scale(uint32_t word) const { return uint64_t{word} * choices >> 32; }
  constexpr uint32_t source_of(uint32_t choice, uint32_t target) const {
    return choice + (skips_self && choice >= target ? 1 : 0);
  }

  // For the other rules. Calls use(i, choice); is_new(choice) also remembers it, for Floyd's sampling.
  template <class IsNew, class Use>
  SPIKEHELM_KERNEL void draw_in_order(uint32_t target, IsNew is_new, Use use) const {
    RandomStream random({key, target});
    for (uint32_t i = 0; i < indegree; ++i) {
      const uint32_t top = distinct ? choices - indegree + i : choices - 1;
      uint32_t choice = random.below(top + 1);
      if (distinct && !is_new(choice)) is_new(choice = top);
      use(i, choice);
    }
  }
};

}  // namespace spikehelm::kernel

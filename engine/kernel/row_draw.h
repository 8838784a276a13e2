// Draws the synapses of one source into one tile, from one random word each.
#pragma once

#include "engine/kernel/philox.h"

namespace spikehelm::kernel {

constexpr uint32_t kWeightCodeBits = 8, kDelayCodeBits = 12;

// A drawn synapse in one word: the target's index in the top 12 bits, then a weight code and a delay code.
constexpr uint32_t kTargetShift = kWeightCodeBits + kDelayCodeBits;

constexpr uint32_t target_of(uint32_t synapse) { return synapse >> kTargetShift; }
constexpr uint32_t weight_code_of(uint32_t synapse) {
  return (synapse >> kDelayCodeBits) & ((1U << kWeightCodeBits) - 1);
}
constexpr uint32_t delay_code_of(uint32_t synapse) { return synapse & ((1U << kDelayCodeBits) - 1); }
constexpr uint32_t with_target(uint32_t synapse, uint32_t target) {
  return (target << kTargetShift) | (synapse & ((1U << kTargetShift) - 1));
}

// Draws from [0, targets), up to a whole batch past `count`. The high half of word * targets is the target,
// and the low half, which is uniform whatever the target, gives the codes.
template <class L>
void draw_synapses(const Sequence& given, uint32_t targets, uint32_t count, uint32_t* out) {
  const Sequence sequence = given;  // a copy, which no store can alias
  for_each_word<L>(sequence, count, [&](uint32_t at, typename L::Word word) {
    store(out + at,
          (L::multiply_high(word, targets) << kTargetShift) | ((word * targets) >> (32 - kTargetShift)));
  });
}

// Plain random words, up to a whole batch past `count`.
template <class L>
void draw_words(const Sequence& given, uint32_t count, uint32_t* out) {
  const Sequence sequence = given;
  for_each_word<L>(sequence, count, [&](uint32_t at, typename L::Word word) { store(out + at, word); });
}

}  // namespace spikehelm::kernel

// Draws the synapses of one source into one tile, from one random word each.
#pragma once

#include "engine/kernel/random_stream.h"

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

// The high half of word * targets is the target, and the low half, which is uniform whatever the target,
// gives the codes.
template <class L>
SPIKEHELM_KERNEL typename L::Word synapse_from(typename L::Word word, uint32_t targets) {
  return (L::multiply_high(word, targets) << kTargetShift) | ((word * targets) >> (32 - kTargetShift));
}

// How the rows of one projection into one tile are drawn. A part of a split tile draws the rows of the whole,
// and keeps its own synapses.
struct RowRule {
  enum class Choice : uint32_t { independent, distinct, all, same_index };

  uint64_t key = 0, distinct_key = 0;
  uint32_t tile = 0, targets = 0;
  uint32_t self_first = 0, self_count = 0;  // the sources that may not target themselves here
  Choice choice = Choice::independent;
  uint32_t own_first = 0, own_count = 0;  // among the targets

  constexpr bool is_split() const { return own_count < targets; }
  constexpr bool is_own(uint32_t synapse) const { return target_of(synapse) - own_first < own_count; }
  constexpr uint32_t as_own(uint32_t synapse) const { return synapse - (own_first << kTargetShift); }

  constexpr bool skips_self(uint32_t source) const { return source - self_first < self_count; }
  constexpr uint32_t candidates(uint32_t source) const { return targets - (skips_self(source) ? 1 : 0); }
  constexpr Sequence sequence(uint32_t source) const { return {key, source, tile}; }
  constexpr Sequence wide_weight_sequence(uint32_t source) const { return {key, source, tile, 1}; }

  // Gives the i-th synapse of a row its target. Distinct targets must have been put in already.
  constexpr uint32_t aim(uint32_t source, uint32_t i, uint32_t synapse) const {
    const uint32_t own_index = source - self_first;
    if (choice == Choice::same_index) synapse = with_target(synapse, own_index);
    if (choice == Choice::all) synapse = with_target(synapse, i);
    return skips_self(source) && target_of(synapse) >= own_index ? synapse + (1U << kTargetShift) : synapse;
  }
};

// Floyd's sampling of a row's targets: one draw for each, with no retries.
class DistinctTargets {
 public:
  SPIKEHELM_PORTABLE DistinctTargets(const RowRule& rule, uint32_t source, uint32_t length)
      : random_({rule.distinct_key, source, rule.tile}), top_(rule.candidates(source) - length) {}

  SPIKEHELM_PORTABLE uint32_t next() {
    const uint32_t drawn = random_.below(++top_);
    const uint32_t target = (taken_[drawn / 32] >> drawn % 32 & 1) != 0 ? top_ - 1 : drawn;
    taken_[target / 32] |= 1U << target % 32;
    return target;
  }

 private:
  RandomStream random_;
  uint32_t top_;
  uint32_t taken_[(1U << (32 - kTargetShift)) / 32] = {};
};

// Draws from [0, targets), up to two batches past `count`.
template <class L>
void draw_synapses(const Sequence& given, uint32_t targets, uint32_t count, uint32_t* out) {
  const Sequence sequence = given;  // a copy, which no store can alias
  store_draws<L>(sequence, count, out, [&](typename L::Word word) { return synapse_from<L>(word, targets); });
}

constexpr uint32_t kScatterBatch = 2048;

// Plain random words, up to a whole batch past `count`.
template <class L>
void draw_words(const Sequence& given, uint32_t count, uint32_t* out) {
  const Sequence sequence = given;
  store_draws<L>(sequence, count, out, [](typename L::Word word) { return word; });
}

}  // namespace spikehelm::kernel

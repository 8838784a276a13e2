// Philox4x32-7, the counter-based generator of Salmon, Moraes, Dror and Shaw (2011), over any lane type.
#pragma once

#include "engine/kernel/lanes.h"

namespace spikehelm::kernel {

constexpr int kPhiloxRounds = 7;

template <class L>
struct Words {
  typename L::Word word[4];
};

// Three words of the counter say what is drawn; the fourth runs along the sequence.
struct Sequence {
  uint64_t key = 0;
  uint32_t a = 0, b = 0, c = 0;
  uint32_t start = 0;  // the fourth word at position 0

  constexpr Sequence from(uint32_t position) const { return {key, a, b, c, start + position}; }
};

template <class L>
SPIKEHELM_KERNEL Words<L> philox_counter(const Sequence& sequence, typename L::Word position) {
  using Word = typename L::Word;
  return {
      {position + sequence.start, splat<Word>(sequence.a), splat<Word>(sequence.b), splat<Word>(sequence.c)}};
}

template <class L>
SPIKEHELM_KERNEL Words<L> philox_round(const Words<L>& x, uint64_t key, uint32_t round) {
  constexpr uint32_t kFactor0 = 0xD2511F53, kFactor1 = 0xCD9E8D57;
  const uint32_t key0 = static_cast<uint32_t>(key) + round * 0x9E3779B9;
  const uint32_t key1 = static_cast<uint32_t>(key >> 32) + round * 0xBB67AE85;
  return {{L::multiply_high(x.word[2], kFactor1) ^ (x.word[1] ^ key0), x.word[2] * kFactor1,
           L::multiply_high(x.word[0], kFactor0) ^ (x.word[3] ^ key1), x.word[0] * kFactor0}};
}

template <class L>
SPIKEHELM_KERNEL Words<L> philox(const Sequence& sequence, typename L::Word position) {
  Words<L> words = philox_counter<L>(sequence, position);
#pragma GCC unroll 7
  for (int round = 0; round < kPhiloxRounds; ++round) words = philox_round(words, sequence.key, round);
  return words;
}

// Calls use(position, words) for the positions from 0 to `count`, rounded up to the width. Each round waits
// for the one before, so two vectors go through the rounds together.
template <class L, class Use>
SPIKEHELM_KERNEL void for_each_position(const Sequence& sequence, uint32_t count, Use use) {
  uint32_t position = 0;
  for (; L::width > 1 && position + L::width < count; position += 2 * L::width) {
    Words<L> first = philox_counter<L>(sequence, L::lane_numbers() + position);
    Words<L> second = philox_counter<L>(sequence, L::lane_numbers() + (position + L::width));
#pragma GCC unroll 7
    for (int round = 0; round < kPhiloxRounds; ++round) {
      first = philox_round(first, sequence.key, round);
      second = philox_round(second, sequence.key, round);
    }
    use(position, first);
    use(position + L::width, second);
  }
  for (; position < count; position += L::width)
    use(position, philox<L>(sequence, L::lane_numbers() + position));
}

// A batch is the four words of eight consecutive positions. Draw i is word i / 8 % 4 of lane i % 8.
constexpr uint32_t kBatchWords = 4 * kBatchLanes;

// Which draw word `j` of a position is, and how many positions hold the first `count` draws.
constexpr uint64_t draw_number(uint64_t position, uint32_t j) {
  return position / kBatchLanes * kBatchWords + j * kBatchLanes + position % kBatchLanes;
}
constexpr uint64_t positions_of(uint64_t count) {
  return (count + kBatchWords - 1) / kBatchWords * kBatchLanes;
}

// Picks without indexing, which would move the words out of a GPU's registers.
SPIKEHELM_KERNEL uint32_t word_of(const Words<ScalarLanes>& words, uint32_t j) {
  return j < 2 ? (j == 0 ? words.word[0] : words.word[1]) : (j == 2 ? words.word[2] : words.word[3]);
}

SPIKEHELM_KERNEL uint32_t single_draw(const Sequence& sequence, uint32_t i) {
  return word_of(philox<ScalarLanes>(sequence, i / kBatchWords * kBatchLanes + i % kBatchLanes),
                 i / kBatchLanes % 4);
}

// Stores convert(words) for draws 0, 1, ..., up to `count` rounded up to the batches of a vector.
template <class L, class T, class Convert>
SPIKEHELM_KERNEL void store_draws(const Sequence& sequence, uint32_t count, T* out, Convert convert) {
  for_each_position<L>(
      sequence,
      positions_of(count), [&](uint32_t position, const Words<L>& words) __attribute__((always_inline)) {
#pragma GCC unroll 4
        for (uint32_t j = 0; j < 4; ++j)
          store_batches<L>(out + draw_number(position, j), kBatchWords, convert(words.word[j]));
      });
}

}  // namespace spikehelm::kernel

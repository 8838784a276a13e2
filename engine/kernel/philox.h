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
};

template <class L>
SPIKEHELM_KERNEL Words<L> philox(const Sequence& sequence, typename L::Word position) {
  using Word = typename L::Word;
  constexpr uint32_t kFactor0 = 0xD2511F53, kFactor1 = 0xCD9E8D57;
  Word x0 = position, x1 = splat<Word>(sequence.a), x2 = splat<Word>(sequence.b),
       x3 = splat<Word>(sequence.c);
  auto key0 = static_cast<uint32_t>(sequence.key), key1 = static_cast<uint32_t>(sequence.key >> 32);
#pragma GCC unroll 7
  for (int round = 0; round < kPhiloxRounds; ++round) {
    const Word next0 = L::multiply_high(x2, kFactor1) ^ (x1 ^ key0);
    const Word next2 = L::multiply_high(x0, kFactor0) ^ (x3 ^ key1);
    x1 = x2 * kFactor1;
    x3 = x0 * kFactor0;
    x0 = next0;
    x2 = next2;
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return {{x0, x1, x2, x3}};
}

// A batch is the four words of eight consecutive positions. Draw i is word i / 8 % 4 of lane i % 8.
constexpr uint32_t kBatchWords = 4 * kWidestLanes;

// Which draw word `j` of a position is, and how many positions hold the first `count` draws.
constexpr uint64_t draw_number(uint64_t position, uint32_t j) {
  return position / kWidestLanes * kBatchWords + j * kWidestLanes + position % kWidestLanes;
}
constexpr uint64_t positions_of(uint64_t count) {
  return (count + kBatchWords - 1) / kBatchWords * kWidestLanes;
}

// Picks without indexing, which would move the words out of a GPU's registers.
SPIKEHELM_KERNEL uint32_t word_of(const Words<ScalarLanes>& words, uint32_t j) {
  return j < 2 ? (j == 0 ? words.word[0] : words.word[1]) : (j == 2 ? words.word[2] : words.word[3]);
}

SPIKEHELM_KERNEL uint32_t single_draw(const Sequence& sequence, uint32_t i) {
  return word_of(philox<ScalarLanes>(sequence, i / kBatchWords * kWidestLanes + i % kWidestLanes),
                 i / kWidestLanes % 4);
}

// Calls use(i, words) with the words of draws i, i + 1, ..., up to `count` rounded up to a whole batch.
template <class L, class Use>
SPIKEHELM_KERNEL void for_each_word(const Sequence& sequence, uint32_t count, Use use) {
  for (uint32_t first = 0; first < count; first += kBatchWords) {
    for (uint32_t lane = 0; lane < kWidestLanes; lane += L::width) {
      const Words<L> words = philox<L>(sequence, L::lane_numbers() + (first / 4 + lane));
#pragma GCC unroll 4
      for (uint32_t j = 0; j < 4; ++j) use(first + j * kWidestLanes + lane, words.word[j]);
    }
  }
}

}  // namespace spikehelm::kernel

// One step of Poisson input for one tile, by inversion of the distribution.
#pragma once

#include "engine/base/hash.h"
#include "engine/kernel/philox.h"

namespace spikehelm::kernel {

constexpr uint32_t kPoissonBatch = 2 * kBatchWords;

constexpr uint32_t poisson_positions_of(uint32_t neurons) {
  return (neurons + kPoissonBatch - 1) / kPoissonBatch * kBatchLanes;
}

constexpr Sequence poisson_sequence(uint64_t key, uint32_t tile, uint64_t step) {
  return {key, tile, static_cast<uint32_t>(step), static_cast<uint32_t>(step >> 32)};
}

// The bottom half of every neuron's number in one tile and step.
constexpr uint32_t poisson_shared_half(uint64_t key, uint32_t tile, uint64_t step) {
  return static_cast<uint32_t>(mix(mix(key + step) + tile) >> 48);
}

// The whole number of one neuron, which poisson_step() compares in halves.
SPIKEHELM_KERNEL uint32_t poisson_number(uint64_t key, uint32_t tile, uint64_t step, uint32_t neuron) {
  const uint32_t half = neuron / kBatchLanes % 8;
  const Words<ScalarLanes> words = philox<ScalarLanes>(
      poisson_sequence(key, tile, step), neuron / kPoissonBatch * kBatchLanes + neuron % kBatchLanes);
  const uint32_t own = word_of(words, half / 2) >> (half % 2 * 16) ^ 0x8000;
  return own << 16 | poisson_shared_half(key, tile, step);
}

// Each neuron draws 16 bits and counts the bounds below them. network/poisson.h makes the bounds.
struct PoissonTask {
  Sequence sequence;
  uint32_t neurons = 0;
  const uint32_t* bounds = nullptr;  // signed 16-bit values, each written into both halves
  uint32_t bound_count = 0;
  int32_t least = 0;  // the count of a neuron that passes no bound
  float weight = 0;
  bool accumulate = false;
  float* input = nullptr;  // padded to two whole batches
};

template <class L, bool kAccumulates>
SPIKEHELM_KERNEL void poisson_step_as(const PoissonTask& given) {
  using Word = typename L::Word;
  using Float = typename L::Float;
  const PoissonTask task = given;  // a copy, which no store can alias
  const auto write = [&](uint32_t at, Word count) {
    const Float input = L::to_float(typename L::Int(count) + task.least) * task.weight;
    store(task.input + at, kAccumulates ? load<Float>(task.input + at) + input : input);
  };
  const auto count = [&](uint32_t position, const Words<L>& draws) __attribute__((always_inline)) {
    Words<L> counts{};
    for (uint32_t k = 0; k < task.bound_count; ++k) {
      const Word bound = splat<Word>(task.bounds[k]);
#pragma GCC unroll 4
      for (uint32_t j = 0; j < 4; ++j)
        counts.word[j] = L::count_halves_above(counts.word[j], draws.word[j], bound);
    }
    const uint32_t first = position / kBatchLanes * kPoissonBatch + position % kBatchLanes;
#pragma GCC unroll 4
    for (uint32_t j = 0; j < 4; ++j) {
      const uint32_t at = first + 2 * j * kBatchLanes;
      if constexpr (L::width > kBatchLanes) {
        write(at, L::halves_of_batch(counts.word[j], 0));
        write(at + kPoissonBatch, L::halves_of_batch(counts.word[j], 1));
      } else {
        write(at, counts.word[j] & 0xFFFF);
        write(at + kBatchLanes, counts.word[j] >> 16);
      }
    }
  };
  for_each_position<L>(task.sequence, poisson_positions_of(task.neurons), count);
}

template <class L>
void poisson_step(const PoissonTask& task) {
  task.accumulate ? poisson_step_as<L, true>(task) : poisson_step_as<L, false>(task);
}

}  // namespace spikehelm::kernel

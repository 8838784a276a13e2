#pragma once

#include "engine/kernel/philox.h"

namespace spikehelm::kernel {

// The words of one sequence, one at a time.
class RandomStream {
 public:
  SPIKEHELM_PORTABLE explicit RandomStream(const Sequence& sequence) : sequence_(sequence) {}

  SPIKEHELM_PORTABLE uint32_t word() {
    if (drawn_ % 4 == 0) words_ = philox<ScalarLanes>(sequence_, drawn_ / 4);
    return words_.word[drawn_++ % 4];
  }

  // Exactly uniform, by Lemire's rejection.
  SPIKEHELM_PORTABLE uint32_t below(uint32_t bound) {
    for (;;) {
      const uint64_t product = uint64_t{word()} * bound;
      const auto low = static_cast<uint32_t>(product);
      if (low >= bound || low >= -bound % bound) return product >> 32;
    }
  }

  double uniform() {
    const uint64_t high = word();
    return static_cast<double>(high << 21 | word() >> 11) * 0x1p-53;
  }

 private:
  Sequence sequence_;
  Words<ScalarLanes> words_{};
  uint64_t drawn_ = 0;
};

}  // namespace spikehelm::kernel

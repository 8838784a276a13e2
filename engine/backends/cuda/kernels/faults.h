// A word for each tile holds its earliest fault, or 0. The word is inverted, so the earliest is the largest.
#pragma once

#include "engine/backends/cuda/kernels/thread.h"
#include "engine/dynamics/neuron_fault.h"

namespace spikehelm::cuda {

struct TileFault {
  uint64_t step = 0;
  uint32_t index = 0, cause = 0;

  static TileFault from(uint64_t word) {
    return {~word >> 16, static_cast<uint32_t>(~word >> 4 & 0xFFF), static_cast<uint32_t>(~word & 0xF)};
  }

  SPIKEHELM_PORTABLE void note_in(uint64_t& earliest) const {
    const uint64_t word = ~(step << 16 | index << 4 | cause);
#ifdef __CUDA_ARCH__
    atomicMax(reinterpret_cast<unsigned long long*>(&earliest), static_cast<unsigned long long>(word));
#else
    uint64_t seen = __atomic_load_n(&earliest, __ATOMIC_RELAXED);
    while (seen < word &&
           !__atomic_compare_exchange_n(&earliest, &seen, word, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
  }
};

}  // namespace spikehelm::cuda

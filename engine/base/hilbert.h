#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace spikehelm {

// A cell's place along a Hilbert curve, where each of its coordinates has so many bits. It undoes the turns
// and mirrorings level by level, and then reads the Gray code.
template <size_t kAxes>
uint64_t hilbert_index(std::array<uint32_t, kAxes> cell, uint32_t bits) {
  for (uint32_t bit = 1U << (bits - 1); bit > 1; bit >>= 1) {
    for (uint32_t& axis : cell) {
      const uint32_t mirrored = (axis & bit) != 0 ? ~0U : 0;
      const uint32_t change = ((cell[0] ^ axis) | mirrored) & (bit - 1);
      cell[0] ^= change;
      axis ^= change & ~mirrored;
    }
  }
  uint64_t index = 0;
  for (uint32_t level = bits; level-- > 0;) {
    for (const uint32_t axis : cell) index = index << 1 | ((index ^ axis >> level) & 1);
  }
  return index;
}

}  // namespace spikehelm

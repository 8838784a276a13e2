// The weights of a wide projection: one that a table of 256 integers would misrepresent.
//
// A wide weight is a float, counted in the target's wide unit and summed in 64-bit integers. It travels as
// its bits, in the place of an ordinary weight.
#pragma once

#include <bit>

#include "engine/kernel/lanes.h"

namespace spikehelm::kernel {

constexpr uint32_t kSlotsPerWideSum = 2;

// Where one projection's weights are added up, among the slots of one tile or more.
struct SumSlots {
  uint32_t first = 0;
  uint32_t negative_offset = 0;  // from there to the slots that take negative weights

  constexpr uint32_t of(uint32_t target, int32_t weight, bool wide) const {
    return first + (wide ? kSlotsPerWideSum * target : target) + (weight < 0 ? negative_offset : 0);
  }
};

SPIKEHELM_KERNEL int64_t wide_units(int32_t weight) {
  return static_cast<int64_t>(std::bit_cast<float>(weight));
}

// A weight as delivery carries it, times the factor of an edit. Every back end rounds it in this one way.
SPIKEHELM_KERNEL int32_t scaled_weight(int32_t weight, double factor, bool wide) {
  if (wide) return std::bit_cast<int32_t>(static_cast<float>(std::bit_cast<float>(weight) * factor));
  return static_cast<int32_t>(weight * factor + (weight < 0 ? -0.5 : 0.5));
}

// A curve lists quantiles of a distribution: those of its lower half from the end inwards, then those of its
// upper half likewise. They lie as floats do, 64 to each doubling of the share beyond them, so that
// interpolation is as good in the farthest tail as at the median.
constexpr uint32_t kCurveFractionBits = 23 - 6;
constexpr uint32_t kCurveHalf = 32 * 64 + 2;
constexpr uint32_t kBitsOfOne = 0x3F800000;

// The share of the distribution that lies beyond a node of either half.
constexpr double share_beyond(uint32_t node) {
  return std::bit_cast<float>(kBitsOfOne + (node << kCurveFractionBits)) * 0x1p-33;
}

// The weight that a random word stands for.
SPIKEHELM_KERNEL int32_t wide_weight(const int32_t* curve, uint32_t word) {
  const uint32_t place = std::bit_cast<uint32_t>(static_cast<float>(word | 1)) - kBitsOfOne;
  const int32_t* const node = curve + (word & 1) * kCurveHalf + (place >> kCurveFractionBits);
  const float fraction = static_cast<float>(place % (1U << kCurveFractionBits)) * 0x1p-17F;
  const auto outer = std::bit_cast<float>(node[0]), inner = std::bit_cast<float>(node[1]);
  return std::bit_cast<int32_t>(outer + (inner - outer) * fraction);
}

}  // namespace spikehelm::kernel

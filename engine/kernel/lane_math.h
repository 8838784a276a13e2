// exp and log for kernels, in each lane of a float or double of any width. They are one fixed sequence of
// operations that IEEE 754 defines exactly, so every back end gets the same bits.
#pragma once

#include <bit>

#include "engine/kernel/lanes.h"

// Unrolls the next loop wholly, so that the arrays that it indexes can stay in registers. A rare and long
// part of a kernel is kept out of line on a CPU, where it would take the registers of the usual part.
#ifdef __CUDA_ARCH__
#define SPIKEHELM_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SPIKEHELM_UNROLL
#else
#define SPIKEHELM_UNROLL _Pragma("GCC unroll 16")
#endif
#ifdef __CUDACC__
#define SPIKEHELM_RARE SPIKEHELM_PORTABLE
#else
#define SPIKEHELM_RARE __attribute__((noinline))
#endif

namespace spikehelm::kernel {

// The number in one lane of a Real, and the signed integers of the same size.
template <class Real>
struct LaneTypes {
  using Number = std::remove_cvref_t<decltype(Real{}[0])>;
  using Bits = decltype(Real{} < Real{});
  using Words [[gnu::vector_size(sizeof(Real))]] = uint32_t;
};
template <>
struct LaneTypes<float> {
  using Number = float;
  using Bits = int32_t;
  using Words = uint32_t;
};
template <>
struct LaneTypes<double> {
  using Number = double;
  using Bits = int64_t;
};

template <class Real>
using NumberOf = typename LaneTypes<Real>::Number;

// Each gives `b` if `a` is NaN.
template <class Real>
SPIKEHELM_KERNEL Real smaller(Real a, Real b) {
  return a < b ? a : b;
}
template <class Real>
SPIKEHELM_KERNEL Real larger(Real a, Real b) {
  return a > b ? a : b;
}

// Within three units of the last place. An argument beyond 80 either way counts as 80, so the result is
// never zero, subnormal or infinite.
template <class Real>
SPIKEHELM_KERNEL Real lane_exp(Real x) {
  using Number = NumberOf<Real>;
  using Bits = typename LaneTypes<Real>::Bits;
  constexpr bool kSingle = sizeof(Number) == sizeof(float);
  constexpr Number kRounder =
      kSingle ? 0x1.8p23 : 0x1.8p52;  // adding it leaves a whole number in the low bits
  constexpr Number kOne = 1;
  x = smaller(larger(x, splat<Real>(Number{-80})), splat<Real>(Number{80}));
  const Real rounded = x * static_cast<Number>(1.4426950408889634) + kRounder;
  const Real n = rounded - kRounder;
  // The first part of log(2) is so short that its product is exact.
  const Real r = x - n * Number{0x1.62e4p-1} - n * static_cast<Number>(1.4286068203094172e-6);
  const Real r2 = r * r, r4 = r2 * r2;
  Real high = (kOne / 24 + r * (kOne / 120)) + r2 * (kOne / 720 + r * (kOne / 5040));
  if constexpr (!kSingle) {
    high += r4 * ((kOne / 40320 + r * (kOne / 362880)) + r2 * (kOne / 3628800 + r * (kOne / 39916800)) +
                  r4 * (kOne / 479001600));
  }
  const Real series = kOne + (r + (r2 * (kOne / 2 + r * (kOne / 6)) + r4 * high));
  return std::bit_cast<Real>(std::bit_cast<Bits>(series) +
                             (std::bit_cast<Bits>(rounded) << (kSingle ? 23 : 52)));
}

// 2 to the power of a float from -125 to 125, within 3e-7 of the result. It takes half the work of
// lane_exp().
template <class Real>
SPIKEHELM_KERNEL Real lane_exp2(Real x) {
  // Unsigned, because a lane that the caller discards may be out of range and overflow.
  using Bits = typename LaneTypes<Real>::Words;
  const Real rounded = x + 0x1.8p23F, f = x - (rounded - 0x1.8p23F), f2 = f * f;
  // This polynomial has the least largest error from -1/2 to 1/2.
  const Real power = (1.0F + f * 0.693146978F) + f2 * (0.240222421F + f * 0.0555073374F) +
                     f2 * f2 * (0.00967151265F + f * 0.00132647271F);
  return std::bit_cast<Real>(std::bit_cast<Bits>(power) + (std::bit_cast<Bits>(rounded) << 23));
}

// For floats that are positive and normal. Within three units of the last place.
template <class Real>
SPIKEHELM_KERNEL Real lane_log(Real x) {
  using Bits = typename LaneTypes<Real>::Bits;
  constexpr int32_t kRootOfHalf = 0x3F3504F3, kRounder = 0x4B400000;
  const Bits power = (std::bit_cast<Bits>(x) - kRootOfHalf) >> 23;
  const Real mantissa = std::bit_cast<Real>(std::bit_cast<Bits>(x) - (power << 23));
  const Real s = (mantissa - 1.0F) / (mantissa + 1.0F), s2 = s * s;
  const Real series = (2.0F / 3 + s2 * (2.0F / 5)) + s2 * s2 * (2.0F / 7 + s2 * (2.0F / 9));
  return (std::bit_cast<Real>(power + kRounder) - 0x1.8p23F) * 0.69314718F + ((s + s) + s * s2 * series);
}

// For floats that are not negative. As in C, any number to the power of 0 is 1. The result stays between
// 2^-120 and 2^120, unless it is 0.
template <class Real>
SPIKEHELM_KERNEL Real lane_power(Real base, float exponent) {
  if (exponent == 0) return splat<Real>(1.0F);
  if (exponent == 1) return base;
  Real power = lane_log(base) * (exponent * 1.44269504F);
  if (exponent > 0.9F) power = smaller(larger(power, splat<Real>(-120.0F)), splat<Real>(120.0F));
  return base > 1e-37F ? lane_exp2(power) : Real{};
}

}  // namespace spikehelm::kernel

// Kernels are written once, as templates over a lane type. This is the one-lane type, which a GPU thread
// uses too; simd_lanes.h has the wide ones. Beyond these few functions a kernel uses only operators,
// which GCC's vector types share with plain numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define SPIKEHELM_PORTABLE __host__ __device__ __forceinline__
#define SPIKEHELM_KERNEL SPIKEHELM_PORTABLE
#else
#define SPIKEHELM_PORTABLE inline
#define SPIKEHELM_KERNEL inline __attribute__((always_inline))
#endif

namespace spikehelm::kernel {

// Random words are dealt as if every back end had this width.
constexpr uint32_t kBatchLanes = 8;

// A tile's rows are padded to this many neurons, so that the widest vector fits and stays in one cache line.
constexpr uint32_t kWidestLanes = 2 * kBatchLanes;

struct ScalarLanes {
  static constexpr uint32_t width = 1;
  using Float = float;
  using Int = int32_t;
  using Word = uint32_t;

  static SPIKEHELM_KERNEL Word lane_numbers() { return 0; }
  static SPIKEHELM_KERNEL Float to_float(Int x) { return static_cast<float>(x); }
  static SPIKEHELM_KERNEL Float magnitude(Float x) { return __builtin_fabsf(x); }
  static SPIKEHELM_KERNEL uint32_t bits(bool mask) { return mask ? 1 : 0; }
  static SPIKEHELM_KERNEL Word multiply_high(Word a, uint32_t b) { return (uint64_t{a} * b) >> 32; }

  // Adds one to each 16-bit half of `counts` whose half of `x` is above that of `bound`, both signed.
  static SPIKEHELM_KERNEL Word count_halves_above(Word counts, Word x, Word bound) {
    const bool low = static_cast<int16_t>(x) > static_cast<int16_t>(bound);
    const bool high = static_cast<int16_t>(x >> 16) > static_cast<int16_t>(bound >> 16);
    return counts + (low ? 1 : 0) + (high ? 1 << 16 : 0);
  }

  // The lanes of double precision, with the types that have as many.
  struct Doubles {
    static constexpr uint32_t width = 1;
    using Double = double;
    using Float = float;
    using Int = int32_t;
    using Long = int64_t;

    template <class To, class From>
    static SPIKEHELM_KERNEL To convert(From x) {
      return static_cast<To>(x);
    }
    static SPIKEHELM_KERNEL Double magnitude(Double x) { return __builtin_fabs(x); }
    static SPIKEHELM_KERNEL uint32_t bits(bool mask) { return mask ? 1 : 0; }
  };
};

SPIKEHELM_KERNEL uint32_t lowest_bit(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

// A GPU would copy even a single number byte by byte.
template <class Vector, class T>
SPIKEHELM_KERNEL Vector load(const T* from) {
  if constexpr (std::is_same_v<Vector, T>) return *from;
  Vector value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class Vector, class T>
SPIKEHELM_KERNEL void store(T* to, Vector value) {
  if constexpr (std::is_same_v<Vector, T>) {
    *to = value;
  } else {
    __builtin_memcpy(to, &value, sizeof value);
  }
}

// A vector that is wider than a batch holds two, whose places lie `apart`.
template <class L, class Vector, class T>
SPIKEHELM_KERNEL void store_batches(T* to, size_t apart, Vector value) {
  if constexpr (L::width > kBatchLanes) {
    L::store_halves(to, to + apart, value);
  } else {
    store(to, value);
  }
}

template <class Vector, class T>
SPIKEHELM_KERNEL Vector splat(T value) {
  return value - Vector{};  // unlike adding zero, this keeps the sign of -0.0
}

}  // namespace spikehelm::kernel

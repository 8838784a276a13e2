// The x86 lane types. Each exists only in a file compiled for its instruction set.
#pragma once

#include <immintrin.h>

#include "engine/kernel/lanes.h"

namespace spikehelm::kernel {

#if defined(__AVX512F__)
// GCC 12 takes the unused operand of most intrinsics of this width for an uninitialised value, so these are
// their forms with a mask of all lanes.
struct Avx512Lanes {
  static constexpr uint32_t width = 16;
  using Float = float __attribute__((vector_size(64)));
  using Int = int32_t __attribute__((vector_size(64)));
  using Word = uint32_t __attribute__((vector_size(64)));
  using Pairs = uint64_t __attribute__((vector_size(64)));

  static SPIKEHELM_KERNEL Word lane_numbers() {
    return Word{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  }
  static SPIKEHELM_KERNEL Float to_float(Int x) { return __builtin_convertvector(x, Float); }
  static SPIKEHELM_KERNEL Float magnitude(Float x) { return Float(Int(x) & 0x7FFFFFFF); }
  static SPIKEHELM_KERNEL uint32_t bits(Int mask) { return _mm512_movepi32_mask(__m512i(mask)); }
  static SPIKEHELM_KERNEL Word multiply_high(Word a, uint32_t b) {
    const __m512i factor = _mm512_set1_epi32(static_cast<int>(b));
    const __m512i even = _mm512_maskz_mul_epu32(0xFF, __m512i(a), factor);
    const __m512i odd = _mm512_maskz_mul_epu32(0xFF, __m512i(Pairs(a) >> 32), factor);
    return Word(_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB));
  }
  static SPIKEHELM_KERNEL Word count_halves_above(Word counts, Word x, Word bound) {
    const __mmask32 above = _mm512_cmpgt_epi16_mask(__m512i(x), __m512i(bound));
    return Word(_mm512_mask_add_epi16(__m512i(counts), above, __m512i(counts), _mm512_set1_epi16(1)));
  }
  // The low 16 bits of one batch's eight words, followed by their high 16 bits.
  static SPIKEHELM_KERNEL Word halves_of_batch(Word x, uint32_t batch) {
    const Word places = Word{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15} + batch * width;
    return Word(_mm512_maskz_permutexvar_epi16(0x55555555, __m512i(places), __m512i(x)));
  }
  template <class Vector, class T>
  static SPIKEHELM_KERNEL void store_halves(T* low, T* high, Vector x) {
    store(low, _mm512_maskz_extractf32x8_ps(0xFF, __m512(x), 0));
    store(high, _mm512_maskz_extractf32x8_ps(0xFF, __m512(x), 1));
  }

  struct Doubles {
    static constexpr uint32_t width = 8;
    using Double = double __attribute__((vector_size(64)));
    using Float = float __attribute__((vector_size(32)));
    using Int = int32_t __attribute__((vector_size(32)));
    using Long = int64_t __attribute__((vector_size(64)));

    template <class To, class From>
    static SPIKEHELM_KERNEL To convert(From x) {
      return __builtin_convertvector(x, To);
    }
    template <class To>
    static SPIKEHELM_KERNEL To convert(Float x) {
      return _mm512_maskz_cvtps_pd(0xFF, x);
    }
    template <class To>
    static SPIKEHELM_KERNEL To convert(Int x) {
      return _mm512_maskz_cvtepi32_pd(0xFF, __m256i(x));
    }
    static SPIKEHELM_KERNEL Double magnitude(Double x) { return Double(Long(x) & INT64_MAX); }
    static SPIKEHELM_KERNEL uint32_t bits(Long mask) { return _mm512_movepi64_mask(__m512i(mask)); }
  };
};
#elif defined(__AVX2__)
struct Avx2Lanes {
  static constexpr uint32_t width = 8;
  using Float = float __attribute__((vector_size(32)));
  using Int = int32_t __attribute__((vector_size(32)));
  using Word = uint32_t __attribute__((vector_size(32)));
  using Halves = int16_t __attribute__((vector_size(32)));

  static SPIKEHELM_KERNEL Word lane_numbers() { return Word{0, 1, 2, 3, 4, 5, 6, 7}; }
  static SPIKEHELM_KERNEL Float to_float(Int x) { return __builtin_convertvector(x, Float); }
  static SPIKEHELM_KERNEL Float magnitude(Float x) { return Float(Int(x) & 0x7FFFFFFF); }
  static SPIKEHELM_KERNEL uint32_t bits(Int mask) { return _mm256_movemask_ps(__m256(mask)); }
  static SPIKEHELM_KERNEL Word multiply_high(Word a, uint32_t b) {
    const __m256i factor = _mm256_set1_epi32(static_cast<int>(b));
    const __m256i even = _mm256_mul_epu32(__m256i(a), factor);
    const __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(__m256i(a), 32), factor);
    return Word(_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA));
  }
  static SPIKEHELM_KERNEL Word count_halves_above(Word counts, Word x, Word bound) {
    return Word(Halves(counts) - (Halves(x) > Halves(bound)));
  }

  struct Doubles {
    static constexpr uint32_t width = 4;
    using Double = double __attribute__((vector_size(32)));
    using Float = float __attribute__((vector_size(16)));
    using Int = int32_t __attribute__((vector_size(16)));
    using Long = int64_t __attribute__((vector_size(32)));

    template <class To, class From>
    static SPIKEHELM_KERNEL To convert(From x) {
      return __builtin_convertvector(x, To);
    }
    // GCC 12 would widen these in two halves.
    template <class To>
    static SPIKEHELM_KERNEL To convert(Float x) {
      return _mm256_cvtps_pd(x);
    }
    template <class To>
    static SPIKEHELM_KERNEL To convert(Int x) {
      return _mm256_cvtepi32_pd(__m128i(x));
    }
    // AVX2 would convert these one by one. Both halves are exact, so only their sum is rounded.
    template <class To>
    static SPIKEHELM_KERNEL To convert(Long x) {
      constexpr int64_t kHigh = 0x4530000080000000, kLow = 0x4330000000000000;  // 2^84 + 2^63, and 2^52
      const auto high = Double(Long(_mm256_srli_epi64(__m256i(x), 32)) ^ kHigh);
      return (high - (0x1p84 + 0x1p63 + 0x1p52)) + Double((x & 0xFFFFFFFF) | kLow);
    }
    static SPIKEHELM_KERNEL Double magnitude(Double x) { return Double(Long(x) & INT64_MAX); }
    static SPIKEHELM_KERNEL uint32_t bits(Long mask) { return _mm256_movemask_pd(__m256d(mask)); }
  };
};
#elif defined(__SSE4_1__)
struct Sse4Lanes {
  static constexpr uint32_t width = 4;
  using Float = float __attribute__((vector_size(16)));
  using Int = int32_t __attribute__((vector_size(16)));
  using Word = uint32_t __attribute__((vector_size(16)));
  using Halves = int16_t __attribute__((vector_size(16)));

  static SPIKEHELM_KERNEL Word lane_numbers() { return Word{0, 1, 2, 3}; }
  static SPIKEHELM_KERNEL Float to_float(Int x) { return __builtin_convertvector(x, Float); }
  static SPIKEHELM_KERNEL Float magnitude(Float x) { return Float(Int(x) & 0x7FFFFFFF); }
  static SPIKEHELM_KERNEL uint32_t bits(Int mask) { return _mm_movemask_ps(__m128(mask)); }
  static SPIKEHELM_KERNEL Word multiply_high(Word a, uint32_t b) {
    const __m128i factor = _mm_set1_epi32(static_cast<int>(b));
    const __m128i even = _mm_mul_epu32(__m128i(a), factor);
    const __m128i odd = _mm_mul_epu32(_mm_srli_epi64(__m128i(a), 32), factor);
    return Word(_mm_blend_epi16(_mm_srli_epi64(even, 32), odd, 0xCC));
  }
  static SPIKEHELM_KERNEL Word count_halves_above(Word counts, Word x, Word bound) {
    return Word(Halves(counts) - (Halves(x) > Halves(bound)));
  }

  struct Doubles {
    static constexpr uint32_t width = 2;
    using Double = double __attribute__((vector_size(16)));
    using Float = float __attribute__((vector_size(8)));
    using Int = int32_t __attribute__((vector_size(8)));
    using Long = int64_t __attribute__((vector_size(16)));

    template <class To, class From>
    static SPIKEHELM_KERNEL To convert(From x) {
      return __builtin_convertvector(x, To);
    }
    static SPIKEHELM_KERNEL Double magnitude(Double x) { return Double(Long(x) & INT64_MAX); }
    static SPIKEHELM_KERNEL uint32_t bits(Long mask) { return _mm_movemask_pd(__m128d(mask)); }
  };
};
#endif

}  // namespace spikehelm::kernel

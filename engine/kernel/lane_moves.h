// Moves numbers between lanes and scattered places. AVX2 has shuffles for it, and other lane types go lane by
// lane.
#pragma once

#include <bit>

#include "engine/kernel/lanes.h"

#ifdef __AVX2__
#include "engine/kernel/simd_lanes.h"
#endif

namespace spikehelm::kernel {

// The words of one record for each lane, as a vector for each word.
template <class Lanes, uint32_t kWords>
struct Transposed {
  typename Lanes::Int words[kWords];
};

// A mask has a bit for each lane, as Lanes::bits() gives it. All numbers have four bytes.
template <class Lanes>
struct LaneMoves {
  template <class Record, class Index>
  static SPIKEHELM_KERNEL auto gather(const Record* records, const Index* indices) {
    constexpr uint32_t kWords = sizeof(Record) / 4;
    int32_t words[kWords][Lanes::width];
    for (uint32_t lane = 0; lane < Lanes::width; ++lane) {
      for (uint32_t w = 0; w < kWords; ++w)
        __builtin_memcpy(&words[w][lane],
                         reinterpret_cast<const char*>(&records[indices[lane]]) + size_t{4} * w, 4);
    }
    Transposed<Lanes, kWords> gathered;
    __builtin_memcpy(&gathered, words, sizeof words);
    return gathered;
  }

  // Copies the lanes of the mask to consecutive places. It may overwrite a whole vector there.
  template <class Vector, class T>
  static SPIKEHELM_KERNEL void compress(Vector values, uint32_t mask, T* to) {
    T from[Lanes::width];
    __builtin_memcpy(from, &values, sizeof from);
    for (uint32_t lane = 0; lane < Lanes::width; to += mask >> lane++ & 1) *to = from[lane];
  }

  // The reverse, which leaves the other lanes as they are.
  static SPIKEHELM_KERNEL void expand(const float* from, uint32_t mask, float* to) {
    for (uint32_t lane = 0; lane < Lanes::width; from += mask >> lane++ & 1)
      to[lane] = (mask >> lane & 1) != 0 ? *from : to[lane];
  }
};

#ifdef __AVX2__
template <>
struct LaneMoves<Avx2Lanes> {
  using Int = Avx2Lanes::Int;

  template <class Record, class Index>
  static SPIKEHELM_KERNEL auto gather(const Record* records, const Index* indices) {
    const auto at = [&](int lane) { return reinterpret_cast<const float*>(&records[indices[lane]]); };
    if constexpr (sizeof(Record) == 16) {
      const auto two = [&](int lane) { return _mm256_loadu2_m128(at(lane + 4), at(lane)); };
      const __m256 a = two(0), b = two(1), c = two(2), d = two(3);
      const __m256 low_ab = _mm256_unpacklo_ps(a, b), low_cd = _mm256_unpacklo_ps(c, d);
      const __m256 high_ab = _mm256_unpackhi_ps(a, b), high_cd = _mm256_unpackhi_ps(c, d);
      return Transposed<Avx2Lanes, 4>{
          {Int(_mm256_shuffle_ps(low_ab, low_cd, 0x44)), Int(_mm256_shuffle_ps(low_ab, low_cd, 0xEE)),
           Int(_mm256_shuffle_ps(high_ab, high_cd, 0x44)), Int(_mm256_shuffle_ps(high_ab, high_cd, 0xEE))}};
    } else {
      static_assert(sizeof(Record) == 8);
      const auto four = [&](int lane) {
        const auto one = [&](int offset) { return _mm256_set1_pd(load<double>(at(lane + offset))); };
        return __m256(
            _mm256_blend_pd(_mm256_blend_pd(one(0), one(1), 2), _mm256_blend_pd(one(4), one(5), 8), 12));
      };
      const __m256 a = four(0), b = four(2);
      return Transposed<Avx2Lanes, 2>{
          {Int(_mm256_shuffle_ps(a, b, 0x88)), Int(_mm256_shuffle_ps(a, b, 0xDD))}};
    }
  }

  template <class Vector, class T>
  static SPIKEHELM_KERNEL void compress(Vector values, uint32_t mask, T* to) {
    store(to, _mm256_permutevar8x32_ps(__m256(values), widen(kOrders.compressing[mask])));
  }

  static SPIKEHELM_KERNEL void expand(const float* from, uint32_t mask, float* to) {
    const __m256i order = widen(kOrders.expanding[mask]);
    store(to, _mm256_blendv_ps(_mm256_permutevar8x32_ps(load<__m256>(from), order), load<__m256>(to),
                               __m256(order)));
  }

 private:
  // By mask and then lane, the lane that it takes its number from, or -1.
  struct Orders {
    int8_t compressing[256][8], expanding[256][8];
  };

  static constexpr Orders kOrders = [] {
    Orders orders{};
    for (int mask = 0; mask < 256; ++mask) {
      for (int8_t lane = 0, place = 0; lane < 8; ++lane) {
        const bool chosen = (mask >> lane & 1) != 0;
        orders.expanding[mask][lane] = chosen ? place : int8_t{-1};
        if (chosen) orders.compressing[mask][place++] = lane;
      }
    }
    return orders;
  }();

  static SPIKEHELM_KERNEL __m256i widen(const int8_t* order) {
    return _mm256_cvtepi8_epi32(_mm_loadu_si64(order));
  }
};
#endif

}  // namespace spikehelm::kernel

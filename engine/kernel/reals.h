// The two precisions in which a neuron can be integrated.
//
// Both keep their numbers as floats. In double precision a second float, `low` places further on, holds what
// the first could not, which makes 48 bits. So a state has one type wherever it travels, and one in single
// precision becomes one in double precision by adding zeros.
#pragma once

#include "engine/kernel/lanes.h"

namespace spikehelm::kernel {

// What the two floats leave out.
inline double remainder_of_two_floats(double x) {
  const double low = x - static_cast<float>(x);
  return low - static_cast<float>(low);
}

template <class L>
struct SinglePrecision {
  static constexpr bool is_double = false;
  using Lanes = L;
  using Number = float;
  using Real = typename L::Float;

  static SPIKEHELM_KERNEL Real from_floats(const float* at) { return load<Real>(at); }
  static SPIKEHELM_KERNEL Real from_ints(const int32_t* at) { return L::to_float(load<typename L::Int>(at)); }
  static SPIKEHELM_KERNEL Number read_one(const float* at, size_t /*low*/) { return *at; }
  static SPIKEHELM_KERNEL Real read(const float* at, size_t /*low*/) { return load<Real>(at); }
  static SPIKEHELM_KERNEL void write(float* at, size_t /*low*/, Real x) { store(at, x); }
};

template <class L>
struct DoublePrecision {
  static constexpr bool is_double = true;
  using Lanes = typename L::Doubles;
  using Number = double;
  using Real = typename Lanes::Double;

  template <class Vector, class T>
  static SPIKEHELM_KERNEL Real from(const T* at) {
    return Lanes::template convert<Real>(load<Vector>(at));
  }
  static SPIKEHELM_KERNEL Real from_floats(const float* at) { return from<typename Lanes::Float>(at); }
  static SPIKEHELM_KERNEL Real from_ints(const int32_t* at) { return from<typename Lanes::Int>(at); }
  static SPIKEHELM_KERNEL Real from_longs(const int64_t* at) { return from<typename Lanes::Long>(at); }
  static SPIKEHELM_KERNEL Number read_one(const float* at, size_t low) { return double{at[0]} + at[low]; }
  static SPIKEHELM_KERNEL Real read(const float* at, size_t low) {
    return from_floats(at) + from_floats(at + low);
  }
  static SPIKEHELM_KERNEL void write(float* at, size_t low, Real x) {
    using Float = typename Lanes::Float;
    const auto high = Lanes::template convert<Float>(x);
    store(at, high);
    store(at + low, Lanes::template convert<Float>(x - Lanes::template convert<Real>(high)));
  }
};

}  // namespace spikehelm::kernel

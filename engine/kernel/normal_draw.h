// Standard normal numbers with the same bits on every back end, by inversion of the distribution.
#pragma once

#include "engine/kernel/lane_math.h"
#include "engine/kernel/philox.h"

namespace spikehelm::kernel {

// The top bit gives the sign, and the others the probability q of a larger magnitude. The magnitude over
// 1 - q is smooth in w, and this rational function fits it within 2e-7. The tails end at 6.3 deviations.
template <class L>
SPIKEHELM_KERNEL typename L::Float normal_from_word(typename L::Word word) {
  using Float = typename L::Float;
  const Float q = (L::to_float(typename L::Int(word & 0x7FFFFFFF)) + 0.5F) * 0x1p-31F;
  const Float w = -lane_log(q * (2.0F - q));
  const Float above =
      1.25331428F +
      w * (0.452636311F +
           w * (0.0898957034F + w * (0.0118838434F + w * (9.99738796e-4F + w * 2.91874692e-5F))));
  const Float below =
      1.0F + w * (0.0993548891F +
                  w * (0.0326726062F + w * (2.28380424e-3F + w * (1.69484656e-4F + w * 1.00340787e-6F))));
  const Float magnitude = (1.0F - q) * above / below;
  return typename L::Int(word) < 0 ? -magnitude : magnitude;
}

// The draws of a noise current for the neurons of one tile. Its intervals count from its start.
constexpr Sequence noise_sequence(uint64_t key, uint32_t tile, uint64_t interval) {
  return {key, tile, static_cast<uint32_t>(interval), static_cast<uint32_t>(interval >> 32)};
}

SPIKEHELM_KERNEL float single_normal(const Sequence& sequence, uint32_t i) {
  return normal_from_word<ScalarLanes>(single_draw(sequence, i));
}

// Number i is that of single_normal(sequence, i). `out` is padded to a whole batch.
template <class L>
void draw_normals(const Sequence& sequence, uint32_t count, float* out) {
  store_draws<L>(sequence, count, out, [](typename L::Word word) { return normal_from_word<L>(word); });
}

}  // namespace spikehelm::kernel

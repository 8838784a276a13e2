// A sine with the same bits on every back end.
#pragma once

#include "engine/kernel/lanes.h"

namespace spikehelm::kernel {

// sin(2 pi turns), for turns from 0 to 2^63. The error is below 1e-15.
SPIKEHELM_KERNEL double sine_of_turns(double turns) {
  double part = turns - static_cast<double>(static_cast<int64_t>(turns));
  part = part > 0.75 ? part - 1 : part > 0.25 ? 0.5 - part : part;
  const double x = 6.283185307179586 * part, square = x * x;
  double sum = -1.0 / 121645100408832000.0;  // the terms of the Taylor series, from 1/19! down
  sum = sum * square + 1.0 / 355687428096000.0;
  sum = sum * square - 1.0 / 1307674368000.0;
  sum = sum * square + 1.0 / 6227020800.0;
  sum = sum * square - 1.0 / 39916800.0;
  sum = sum * square + 1.0 / 362880.0;
  sum = sum * square - 1.0 / 5040.0;
  sum = sum * square + 1.0 / 120.0;
  sum = sum * square - 1.0 / 6.0;
  return x + x * square * sum;
}

// A current in its step number `steps`, counted from 0. It is constant if `turns_per_step` is 0.
SPIKEHELM_KERNEL double current_after(double amplitude, double turns_per_step, uint64_t steps) {
  return turns_per_step == 0 ? amplitude
                             : amplitude * sine_of_turns(turns_per_step * static_cast<double>(steps));
}

}  // namespace spikehelm::kernel

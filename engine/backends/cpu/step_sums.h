#pragma once

#include <algorithm>

#include "engine/base/aligned.h"

namespace spikehelm::cpu {

// A group's sums for the next step, followed by those of the later steps that a piece can reach.
class StepSums {
 public:
  StepSums(size_t of_one_step, uint32_t steps)
      : of_one_step_(of_one_step), steps_(steps), sums_(of_one_step * arrays_for(steps)) {}

  // The spare arrays let several steps pass between two copies.
  static uint32_t arrays_for(uint32_t steps) { return 2 * steps - 1; }

  int32_t* data() { return sums_.data() + passed_ * of_one_step_; }
  uint64_t bytes() const { return bytes_of(sums_); }
  bool slides() const { return steps_ > 1; }
  void clear() { std::ranges::fill(sums_, 0); }

  // Moves on by a step, whose sums the neurons must have taken and cleared. Returns how far data() has moved.
  ptrdiff_t advance() {
    const int32_t* const before = data();
    if (++passed_ == steps_) {
      const size_t pending = (steps_ - 1) * of_one_step_;
      std::copy_n(data(), pending, sums_.data());
      std::fill_n(data(), pending, 0);
      passed_ = 0;
    }
    return data() - before;
  }

 private:
  size_t of_one_step_;
  uint32_t steps_, passed_ = 0;
  AlignedVector<int32_t> sums_;
};

}  // namespace spikehelm::cpu

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "engine/base/clock.h"

namespace spikehelm::cpu {

// The CPU time that a thread spends in each phase of its windows.
//
// The CPU clock is a system call of up to a microsecond, which short windows cannot bear. So about one window
// in every half millisecond of work is timed, and stands for the steps since the last. The cheap wall clock
// says how its time divides between the phases.
class PhaseTimer {
 public:
  enum Phase { deliver, update };
  using Seconds = std::array<double, 2>;

  void start(uint32_t steps) {
    steps_ = steps;
    unaccounted_steps_ += steps;
    timing_ = steps > 0 && (unaccounted_steps_ * step_s_ >= kSampleSeconds || !sampled_);
    if (!timing_) return;
    cpu_start_s_ = thread_seconds();
    wall_ = {};
    watch_.lap();
  }

  void end_phase(Phase phase) {
    if (timing_) wall_[phase] += watch_.lap();
  }

  void stop() {
    if (!timing_) return;
    const double cpu_s = thread_seconds() - cpu_start_s_, wall_s = wall_[deliver] + wall_[update];
    // Time off the core would all be put down to one phase, so such a window is divided as the last one was.
    if (wall_s > 0 && cpu_s > 0.9 * wall_s) deliver_share_ = wall_[deliver] / wall_s;
    const double step_s = std::min(cpu_s, wall_s) / steps_;
    account(step_s);
    step_s_ += (step_s - step_s_) * (step_s_ > 0 ? 0.125 : 1);
    sampled_ = true;
  }

  // The totals since the last call.
  Seconds take() {
    account(step_s_);
    sampled_ = false;
    return std::exchange(total_, {});
  }

 private:
  static constexpr double kSampleSeconds = 500e-6;

  void account(double step_s) {
    const double seconds = step_s * std::exchange(unaccounted_steps_, 0);
    total_[deliver] += seconds * deliver_share_;
    total_[update] += seconds * (1 - deliver_share_);
  }

  Stopwatch watch_;
  Seconds wall_{}, total_{};
  bool timing_ = false, sampled_ = false;
  double steps_ = 0, unaccounted_steps_ = 0;
  double cpu_start_s_ = 0, step_s_ = 0, deliver_share_ = 0.5;
};

}  // namespace spikehelm::cpu

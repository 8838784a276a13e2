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

  // Around delivery that is done ahead of its window, and timed with it.
  void start_ahead(uint32_t steps) {
    decide(steps);
    if (timing_) resume();
  }
  void stop_ahead() {
    end_phase(deliver);
    if (timing_) suspend();
  }

  void start(uint32_t steps) {
    if (!decided_) decide(steps);
    decided_ = false;
    timing_ = timing_ && steps > 0;
    steps_ = steps;
    unaccounted_steps_ += steps;
    if (timing_) resume();
  }

  void end_phase(Phase phase) {
    if (timing_) wall_[phase] += watch_.lap();
  }

  void stop() {
    if (!timing_) return;
    suspend();
    const double wall_s = wall_[deliver] + wall_[update];
    // Time off the core would all be put down to one phase, so such a window is divided as the last one was.
    if (wall_s > 0 && cpu_s_ > 0.9 * wall_s) deliver_share_ = wall_[deliver] / wall_s;
    const double step_s = std::min(cpu_s_, wall_s) / steps_;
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

  // What reading the CPU clock has taken since the last call.
  double take_overhead() { return std::exchange(overhead_s_, 0); }

 private:
  static constexpr double kSampleSeconds = 500e-6;

  void decide(uint32_t steps) {
    timing_ = (unaccounted_steps_ + steps) * step_s_ >= kSampleSeconds || !sampled_;
    decided_ = true;
    wall_ = {};
    cpu_s_ = 0;
  }

  void resume() {
    watch_.lap();
    cpu_s_ -= thread_seconds();
    overhead_s_ += std::min(watch_.lap(), kLongestRead);
  }

  void suspend() {
    cpu_s_ += thread_seconds();
    overhead_s_ += std::min(watch_.lap(), kLongestRead);
  }

  void account(double step_s) {
    const double seconds = step_s * std::exchange(unaccounted_steps_, 0);
    total_[deliver] += seconds * deliver_share_;
    total_[update] += seconds * (1 - deliver_share_);
  }

  static constexpr double kLongestRead = 20e-6;  // any more was spent off the core

  Stopwatch watch_;
  Seconds wall_{}, total_{};
  bool decided_ = false, timing_ = false, sampled_ = false;
  double steps_ = 0, unaccounted_steps_ = 0;
  double cpu_s_ = 0, step_s_ = 0, deliver_share_ = 0.5, overhead_s_ = 0;
};

}  // namespace spikehelm::cpu

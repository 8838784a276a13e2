#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "engine/base/clock.h"

namespace spikehelm::cpu {

struct ThreadClocks {
  static double wall() { return wall_seconds(); }
  static double cpu() { return thread_seconds(); }
};

// The CPU time that a thread spends in each phase of its exchange windows.
//
// The CPU clock is a system call of up to a microsecond, too slow for every short window. So about one window
// in every half millisecond of work is timed, and stands for the steps since the last. The cheap wall clock
// says how its time divides between the phases.
//
// Such a sample would miss most volleys and multiply the rest. So the caller says how many `rows` of synapses
// it is about to deliver, and a window with far more than usual is always timed, and stands for itself alone.
template <class Clocks = ThreadClocks>
class PhaseTimer {
 public:
  enum Phase { deliver, update };
  using Seconds = std::array<double, 2>;

  // Call these around delivery that is done ahead of its window. Its time is added to that window.
  void start_ahead(uint32_t steps, uint64_t rows) {
    decide(steps);
    expect(rows);
    if (timing_) resume();
  }
  void stop_ahead() {
    end_phase(deliver);
    if (timing_) suspend();
  }

  void start(uint32_t steps, uint64_t rows) {
    if (!decided_) decide(steps);
    decided_ = false;
    expect(rows);
    usual_rows_ += (rows_ - usual_rows_) / (rows_ > usual_rows_ ? kRiseWindows : kFallWindows);
    timing_ = timing_ && steps > 0;
    steps_ = steps;
    if (!volley_) unaccounted_steps_ += steps;
    if (timing_) resume();
  }

  void end_phase(Phase phase) {
    if (timing_) wall_[phase] += lap();
  }

  void stop() {
    if (!timing_) return;
    suspend();
    const double wall_s = wall_[deliver] + wall_[update], seconds = std::min(cpu_s_, wall_s);
    // Time off the core would all be put down to one phase, so such a window is divided as earlier ones were.
    const bool on_core = wall_s > 0 && cpu_s_ > 0.9 * wall_s;
    if (volley_) {
      const double update_s = on_core ? seconds * wall_[update] / wall_s
                                      : std::min(seconds, steps_ * step_s_ * (1 - deliver_share_));
      total_[update] += update_s;
      total_[deliver] += seconds - update_s;
      return;
    }
    if (on_core) deliver_share_ = wall_[deliver] / wall_s;
    const double step_s = seconds / steps_;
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
  static constexpr double kLongestRead = 20e-6;  // any more was spent off the core
  // What is usual rises slowly and falls fast, so that volleys in every other window still stand out.
  static constexpr double kRiseWindows = 256, kFallWindows = 8;
  // A steady network never has this many rows by chance, and they take far longer than reading the clock.
  static constexpr double kVolleyFactor = 3, kVolleyRows = 512;

  void decide(uint32_t steps) {
    timing_ = (unaccounted_steps_ + steps) * step_s_ >= kSampleSeconds || !sampled_;
    decided_ = true;
    wall_ = {};
    cpu_s_ = rows_ = 0;
  }

  void expect(uint64_t rows) {
    rows_ += static_cast<double>(rows);
    volley_ = rows_ > kVolleyFactor * usual_rows_ + kVolleyRows;
    timing_ = timing_ || volley_;
  }

  double lap() {
    const double before = std::exchange(lap_start_, Clocks::wall());
    return lap_start_ - before;
  }

  void resume() {
    lap();
    cpu_s_ -= Clocks::cpu();
    overhead_s_ += std::min(lap(), kLongestRead);
  }

  void suspend() {
    cpu_s_ += Clocks::cpu();
    overhead_s_ += std::min(lap(), kLongestRead);
  }

  void account(double step_s) {
    const double seconds = step_s * std::exchange(unaccounted_steps_, 0);
    total_[deliver] += seconds * deliver_share_;
    total_[update] += seconds * (1 - deliver_share_);
  }

  Seconds wall_{}, total_{};
  bool decided_ = false, timing_ = false, sampled_ = false, volley_ = false;
  double steps_ = 0, unaccounted_steps_ = 0, rows_ = 0, usual_rows_ = 0;
  double lap_start_ = 0, cpu_s_ = 0, step_s_ = 0, deliver_share_ = 0.5, overhead_s_ = 0;
};

}  // namespace spikehelm::cpu

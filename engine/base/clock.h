#pragma once

#include <ctime>

namespace spikehelm {

inline double read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

inline double wall_seconds() { return read_clock(CLOCK_MONOTONIC); }

// Stands still while the thread is off its core, so it stays true when ranks outnumber cores.
inline double thread_seconds() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

class Stopwatch {
 public:
  double elapsed() const { return wall_seconds() - start_; }

  // The time since the last lap.
  double lap() {
    const double before = start_;
    start_ = wall_seconds();
    return start_ - before;
  }

 private:
  double start_ = wall_seconds();
};

}  // namespace spikehelm

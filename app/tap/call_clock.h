// The clock that times the calls. Where the kernel trusts the processor's time stamp counter, it reads that,
// which takes a third of the time of clock_gettime.
#pragma once

#include "engine/protocol/tap_wire.h"

namespace spikehelm::tap {

class CallClock {
 public:
  struct Reading {
    uint64_t ticks = 0;
    Nanoseconds time = 0;
  };

  static Reading read_both();

  // The counter's rate is that since an earlier reading.
  explicit CallClock(Reading earlier);

  Nanoseconds now() const { return ns_per_tick_ > 0 ? from_ticks(read_ticks()) : tap::now(); }

  // What to add to its times to have those of CLOCK_MONOTONIC, from which it drifts by a few parts in a
  // million.
  Nanoseconds drift() const;

 private:
  static uint64_t read_ticks() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }

  Nanoseconds from_ticks(uint64_t ticks) const {
    return origin_.time + static_cast<Nanoseconds>(ns_per_tick_ * static_cast<double>(static_cast<int64_t>(
                                                                      ticks - origin_.ticks)));
  }

  Reading origin_;
  double ns_per_tick_ = 0;
};

}  // namespace spikehelm::tap

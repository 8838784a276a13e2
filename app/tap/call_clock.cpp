#include "app/tap/call_clock.h"

namespace spikehelm::tap {

// The quickest of a few tries has not been interrupted.
CallClock::Reading CallClock::read_both() {
  Reading best;
  uint64_t least = UINT64_MAX;
  for (int tries = 0; tries < 5; ++tries) {
    const uint64_t before = read_ticks();
    const Nanoseconds time = tap::now();
    const uint64_t taken = read_ticks() - before;
    if (taken < least) best = {before + taken / 2, time};
    least = std::min(least, taken);
  }
  return best;
}

CallClock::CallClock(Reading earlier) : origin_(read_both()) {
  constexpr Nanoseconds kShortestMeasurement = 10'000'000;
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  if (source == "tsc" && origin_.time - earlier.time > kShortestMeasurement && origin_.ticks > earlier.ticks)
    ns_per_tick_ =
        static_cast<double>(origin_.time - earlier.time) / static_cast<double>(origin_.ticks - earlier.ticks);
}

Nanoseconds CallClock::drift() const {
  const Reading both = read_both();
  return ns_per_tick_ > 0 ? both.time - from_ticks(both.ticks) : 0;
}

}  // namespace spikehelm::tap

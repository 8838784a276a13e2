#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "engine/base/clock.h"

namespace spikehelm {

// How long a thread that waits for another spins, and then yields its core, before it sleeps.
struct Patience {
  double spin_s = 0, yield_s = 0, shortest_nap_s = 0;

  static constexpr Patience own_core() { return {200e-6, 5e-3, 0}; }
  static constexpr Patience shared_core() { return {0, 5e-3, 0}; }
  static constexpr Patience idle() { return {0, 0, 4e-3}; }
};

// Call wait() each time a poll finds nothing.
class Backoff {
 public:
  explicit Backoff(Patience patience) : patience_(patience) {}

  bool sleepy() const { return waited_s_ >= patience_.yield_s; }

  void wait() {
    waited_s_ = watch_.elapsed();
    if (waited_s_ < patience_.spin_s) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    } else if (!sleepy()) {
      std::this_thread::yield();
    } else {
      // Naps grow with the wait, so that waking late adds only a few per cent to it.
      const double nap_s = std::max(patience_.shortest_nap_s, std::min(waited_s_ / 50, 2e-3));
      std::this_thread::sleep_for(std::chrono::duration<double>(nap_s));
    }
  }

 private:
  Patience patience_;
  Stopwatch watch_;
  double waited_s_ = 0;
};

}  // namespace spikehelm

// Measures why a thread is not running. The tap uses it too, so it depends on no library.
#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "engine/base/clock.h"

namespace spikehelm {

struct OffCpu {
  double queued_s = 0;   // it could have run, and waited for a core
  double stopped_s = 0;  // by a signal, a debugger or a freezer
  double asleep_s = 0;   // of its own accord, or for input and output
};

// It watches the thread that makes it, and any thread may read it.
class OffCpuClock {
 public:
  OffCpuClock() : statistics_(open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)) {
    pthread_getcpuclockid(pthread_self(), &cpu_clock_);
    queued_s_ = read_queued_s();
    idle_s_ = wall_seconds() - read_clock(cpu_clock_) - queued_s_;
  }
  OffCpuClock(const OffCpuClock&) = delete;
  OffCpuClock& operator=(const OffCpuClock&) = delete;
  ~OffCpuClock() { close(statistics_); }

  // The times since the last call. Linux does not count stopped time, but a stop makes epoll_wait fail with
  // EINTR even in a thread that blocks all signals. All unexplained time of such a stretch counts as stopped.
  OffCpu lap(bool was_stopped) {
    const double queued_s = std::max(read_queued_s(), queued_s_);
    const double idle_s = std::max(wall_seconds() - read_clock(cpu_clock_) - queued_s, idle_s_);
    OffCpu off{queued_s - queued_s_};
    (was_stopped ? off.stopped_s : off.asleep_s) = idle_s - idle_s_;
    queued_s_ = queued_s;
    idle_s_ = idle_s;
    return off;
  }

 private:
  // The second of the file's numbers, or 0 if the kernel keeps none.
  double read_queued_s() const {
    std::array<char, 96> text{};
    if (pread(statistics_, text.data(), text.size() - 1, 0) <= 0) return 0;
    char* second = nullptr;
    std::strtoull(text.data(), &second, 10);
    return 1e-9 * static_cast<double>(std::strtoull(second, nullptr, 10));
  }

  int statistics_;
  clockid_t cpu_clock_ = CLOCK_THREAD_CPUTIME_ID;
  double queued_s_ = 0, idle_s_ = 0;
};

}  // namespace spikehelm

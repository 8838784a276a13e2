#pragma once

#include <atomic>
#include <thread>

#include "engine/base/descriptor.h"
#include "engine/base/off_cpu.h"

namespace spikehelm {

// An OffCpuClock, with a thread that sleeps until the process has been stopped.
class OffCpuMeter {
 public:
  OffCpuMeter();
  OffCpuMeter(const OffCpuMeter&) = delete;
  OffCpuMeter& operator=(const OffCpuMeter&) = delete;
  ~OffCpuMeter();

  OffCpu lap() { return clock_.lap(was_stopped_.exchange(false)); }

 private:
  OffCpuClock clock_;
  std::atomic<bool> was_stopped_ = false;
  Descriptor waker_, sleeper_;
  std::thread thread_;
};

}  // namespace spikehelm

#pragma once

#include "engine/backends/cuda/kernels/run_state.h"

namespace spikehelm::cuda {

// Writes the clock and the counts of a frame to the host's memory, and starts the counts again. A copy of
// each would make the host wait for each.
struct ReportCounts {
  Span<PhaseClock> clock, host_clock;
  Span<uint64_t> counts, host_counts;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    if (thread.number() == 0) host_clock[0] = clock[0];
    for (uint64_t i = thread.number(); i < counts.size; i += thread.count()) {
      host_counts[i] = counts[i];
      counts[i] = 0;
    }
  }
};

}  // namespace spikehelm::cuda

#pragma once

#include "engine/backends/cuda/device/device.h"

namespace spikehelm::cuda {

// CUPTI is loaded only now, so that the program runs without it. Throws if it cannot be used.
std::unique_ptr<Profiler> make_cupti_profiler();

}  // namespace spikehelm::cuda

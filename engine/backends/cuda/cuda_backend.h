#pragma once

#include "engine/backends/cuda/build/context.h"
#include "engine/network/backend.h"

namespace spikehelm::cuda {

std::unique_ptr<Backend> make_backend(const Network& network, std::unique_ptr<Device> device,
                                      const Settings& settings);

}  // namespace spikehelm::cuda

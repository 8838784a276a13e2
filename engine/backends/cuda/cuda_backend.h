#pragma once

#include "engine/backends/cuda/device/device.h"
#include "engine/backends/cuda/device/settings.h"
#include "engine/network/backend.h"

namespace spikehelm::cuda {

std::unique_ptr<Backend> make_backend(const Network& network, std::unique_ptr<Device> device,
                                      const Settings& settings);

}  // namespace spikehelm::cuda

#pragma once

#include "engine/network/backend.h"

namespace spikehelm::cuda {

// All that the CUDA back end would hold for a share. It draws nothing and needs no GPU.
Footprint predict_footprint(const Network& network, const Share& share);

}  // namespace spikehelm::cuda

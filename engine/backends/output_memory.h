// What a rank holds for the run's output, beside its back end.
#pragma once

#include "engine/network/backend.h"

namespace spikehelm::planning {

// Its tiles' statistics and its files' buffers. They fill only as the run goes.
uint64_t output_bytes(const Network& network, const Share& share);

// What it needs for a moment to write a checkpoint, beside the spikes in flight.
uint64_t checkpoint_bytes(const Network& network);

}  // namespace spikehelm::planning

#pragma once

#include "engine/protocol/collective/link_model.h"
#include "engine/comm/communicator.h"

namespace spikehelm {

// Times messages of 1 byte to 4 MiB between the first rank and the last, while the others sleep. All ranks
// call it together, and rank 0 gets the median for each size. It needs two ranks.
std::vector<PingPong> measure_ping_pong(const Communicator& world);

}  // namespace spikehelm

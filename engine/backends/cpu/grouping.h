#pragma once

#include "engine/network/backend.h"

namespace spikehelm::cpu {

struct GroupPlan {
  std::vector<uint32_t> tiles;  // ascending
  uint32_t thread = 0;
};

// Shares a rank's tiles among its threads by cost, and cuts each thread's tiles into groups. It keeps as
// many of the `present` groups as it can, since any other has to be built.
std::vector<GroupPlan> plan_groups(const Network& network, const Share& share, uint32_t threads,
                                   std::span<const GroupPlan> present);

}  // namespace spikehelm::cpu

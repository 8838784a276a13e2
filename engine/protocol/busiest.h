#pragma once

#include <algorithm>

#include "engine/protocol/frame.h"

namespace spikehelm {

// The useful time that all ranks had to wait for. A load balance divides by its sum over the frames: ranks
// that take turns at being busiest have equal sums of their own, and yet hold each other up.
inline double busiest_seconds(const Frame& frame) {
  double most = 0;
  for (const RankSample& rank : frame.ranks) most = std::max(most, rank.useful_s());
  return most;
}

}  // namespace spikehelm

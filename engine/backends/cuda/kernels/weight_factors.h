// The factors that edits have put on weights. Stored rows keep the model's weights, and a row may serve
// several target populations, so a synapse's factor is found from its slot as it is delivered.
#pragma once

#include "engine/backends/cuda/kernels/thread.h"

namespace spikehelm::cuda {

// The slots of one target population, and the factors on its weights from one source population.
struct ScaledSlots {
  uint32_t begin = 0, end = 0;
  double ordinary = 1, wide = 1;
};

// Both are empty unless a weight into this rank has a factor.
struct WeightFactorViews {
  Span<uint32_t> first_target;  // by source population, and one more
  Span<ScaledSlots> targets;    // ascending for each source

  SPIKEHELM_PORTABLE bool is_scaled(uint32_t source) const {
    return targets.size > 0 && first_target[source] != first_target[source + 1];
  }

  // Only for a source that is_scaled().
  SPIKEHELM_PORTABLE double factor(uint32_t source, uint32_t slot, bool wide) const {
    const uint64_t end = first_target[source + 1];
    const uint64_t found =
        partition_point(first_target[source], end, [&](uint64_t i) { return targets[i].end <= slot; });
    if (found == end || targets[found].begin > slot) return 1;
    return wide ? targets[found].wide : targets[found].ordinary;
  }
};

}  // namespace spikehelm::cuda

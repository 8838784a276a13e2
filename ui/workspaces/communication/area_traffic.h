// Shares the traffic that was counted between ranks out among the areas. The shares are modelled.
#pragma once

#include "ui/store/rank_traffic.h"

namespace spikehelm::ui {

// From source area to target area, or between the populations of a model with one area. The number after the
// last area stands for none: unneeded spikes have no target, and padding has no source either. The bytes and
// spikes add up to those of `traffic`; messages are left out.
//
// `rates` is by population; if it is empty, all neurons count as equally active.
std::vector<Flow> areaTraffic(const RunInfo& run, const RankTraffic& traffic,
                              const std::vector<double>& rates);

}  // namespace spikehelm::ui

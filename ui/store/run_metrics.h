// The metrics that several workspaces use.
#pragma once

#include <optional>

#include "engine/protocol/span_load.h"
#include "ui/store/grouping.h"
#include "ui/store/metric.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

class History;

extern const Metric kWallTime, kUsefulTime;

const Metric& firingRates(Grouping grouping);

// The time in which a rank packs, sends and receives.
inline double transferSeconds(const RankSample& rank) { return std::max(0.0, rank.exchange_s - rank.wait_s); }

std::optional<Efficiency> efficiencyOver(const History& history,
                                         TimeRange range);  // empty if no work is known

}  // namespace spikehelm::ui

// The Overview's plots. `previous_top` is the top of the last colour scale, which stays if it can.
#pragma once

#include "ui/plot/time_plots.h"
#include "ui/store/rank_traffic.h"

namespace spikehelm::ui {

Plot loadPlot(const History& history, TimeRange range, const RankRows& rows, double previous_top);
Plot balancePlot(const History& history, TimeRange range);
Plot trafficPlot(const RunInfo& run, const std::optional<RankTraffic>& traffic, double previous_top);

}  // namespace spikehelm::ui

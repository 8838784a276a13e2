// The figures of the Overview, made from the history. Each takes the top of its last colour scale, which
// it keeps if it can.
#pragma once

#include "ui/plot/plot.h"
#include "ui/store/history.h"

namespace spikehelm::ui {

Plot ratePlot(const History& history, TimeRange range, double previous_top);
Plot loadPlot(const History& history, TimeRange range, double previous_top);
Plot balancePlot(const Plot& load);
Plot trafficPlot(const History& history, TimeRange range, double previous_top);

std::vector<Mark> commandMarks(const History& history, TimeRange range);

}  // namespace spikehelm::ui

// The figures of the Overview, made from the history. Each takes the top of its last colour scale, which
// it keeps if it can.
#pragma once

#include "ui/plot/time_plots.h"

namespace spikehelm::ui {

Plot ratePlot(const History& history, TimeRange range, double previous_top);
Plot loadPlot(const History& history, TimeRange range, double previous_top);
Plot balancePlot(const History& history, const Plot& load);
Plot trafficPlot(const History& history, TimeRange range, double previous_top);

}  // namespace spikehelm::ui

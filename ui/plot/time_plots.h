// Parts from which the workspaces make their plots over model time.
#pragma once

#include <functional>

#include "ui/plot/plot.h"
#include "ui/store/history.h"

namespace spikehelm::ui {

// A value for each row over a stretch of time; empty where there is no data.
using ColumnOf = std::function<std::vector<double>(TimeRange)>;

// Has `columns` columns at most. They are whole bins and start at multiples of their width, so they stay the
// same as the axis scrolls.
Plot timeHeatmap(const History& history, TimeRange range, const Axis& rows, double columns,
                 const ColumnOf& column_of);

// Fits a heatmap's scale to a quantile of its values. `scale.top` is the last top, which it keeps if it can.
void colorBy(Plot& plot, const Quantity& quantity, ColorScale scale, double quantile, double least_top = 0);

QStringList rankNames(uint32_t ranks, uint32_t per_name = 1);

std::vector<Mark> commandMarks(const History& history, TimeRange range);

// That quantile of the values, or the greatest where it is zero.
double typicalPeak(const Heatmap& heat, double quantile);

}  // namespace spikehelm::ui

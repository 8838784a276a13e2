// Parts from which the workspaces make their plots over model time.
#pragma once

#include <functional>

#include "ui/plot/plot.h"
#include "ui/store/history.h"
#include "ui/store/rank_rows.h"

namespace spikehelm::ui {

// Equal columns that cover a range. They start at multiples of their width, so that they stay the same as the
// axis scrolls.
struct TimeColumns {
  // There are about `most` or fewer, and each is a whole number of the series' samples wide.
  TimeColumns(const Series& series, TimeRange range, double most);

  TimeRange operator[](int column) const {
    return {left_ms + column * width_ms, left_ms + (column + 1) * width_ms};
  }

  double width_ms, left_ms;
  int count;
};

inline Axis timeAxis(TimeRange range) { return {{"Model time", "ms"}, range.from_ms, range.to_ms}; }
inline Axis timeAxis(const RunInfo& run, TimeRange range) {
  return run.is_program ? Axis{{"Wall time", "ms"}, range.from_ms, range.to_ms} : timeAxis(range);
}

// Makes the rows of a plot from those of a metric.
using MapRows = std::function<std::vector<double>(const std::vector<double>&)>;

// A metric as a heatmap with a row for each of its ranks, areas or populations. It needs colorBy() next.
Plot metricPlot(const History& history, const Metric& metric, TimeRange range, double most_columns);
Plot metricPlot(const History& history, const Metric& metric, TimeRange range, double most_columns,
                const Axis& rows, const MapRows& map_rows);

// Fits a heatmap's scale to a quantile of its values. To keep the colours calm, `scale.top` should be the top
// of the last scale, which stays if it can.
void colorBy(Plot& plot, ColorScale scale, double quantile, double least_top = 0);

// The same for a metric of the ranks, where a row has the greatest value of its ranks.
Plot metricPlot(const History& history, const Metric& metric, TimeRange range, double most_columns,
                const RankRows& rows);

// The rank that gives such a row its value in that time.
uint32_t peakRank(const History& history, const Metric& metric, const std::vector<uint32_t>& ranks,
                  TimeRange time);

// The firing rates of the areas, or of the populations of a model with one area.
Plot ratePlot(const History& history, TimeRange range, double previous_top);

QStringList rankNames(uint32_t ranks, uint32_t per_name = 1);

std::vector<Mark> commandMarks(const History& history, TimeRange range);

// That quantile of the values, or the greatest where it is zero.
double typicalPeak(const Heatmap& heat, double quantile);

}  // namespace spikehelm::ui

#include "ui/plot/time_plots.h"

#include <algorithm>
#include <cmath>

#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr double kMostCells = 100'000;
constexpr size_t kMostMarks = 200;

}  // namespace

// A few outliers, such as the burst with which a network starts, must not darken everything else.
double typicalPeak(const Heatmap& heat, double quantile) {
  std::vector<double> values;
  std::ranges::copy_if(heat.values, std::back_inserter(values), [](double v) { return std::isfinite(v); });
  if (values.empty()) return 0;
  const auto peak = values.begin() + static_cast<ptrdiff_t>(quantile * (values.size() - 1));
  std::nth_element(values.begin(), peak, values.end());
  return *peak > 0 ? *peak : *std::max_element(peak, values.end());
}

Plot timeHeatmap(const History& history, TimeRange range, const Axis& rows, double columns,
                 const ColumnOf& column_of) {
  const double bin_ms = history.run().bin_ms;
  Heatmap heat;
  heat.rows = static_cast<int>(rows.categories.size());
  columns = std::clamp(kMostCells / std::max(heat.rows, 1), 10.0, columns);
  heat.column_width = bin_ms * niceAbove(std::max(1.0, range.length() / columns / bin_ms));
  heat.column_width = std::max(heat.column_width, history.resolutionMs(range));
  heat.left = std::floor(range.from_ms / heat.column_width) * heat.column_width;
  heat.columns = static_cast<int>(std::ceil((range.to_ms - heat.left) / heat.column_width));
  heat.values.assign(static_cast<size_t>(heat.rows) * heat.columns, NAN);
  for (int column = 0; column < heat.columns; ++column) {
    const double from_ms = heat.left + column * heat.column_width;
    const std::vector<double> values = column_of(TimeRange{from_ms, from_ms + heat.column_width});
    for (size_t row = 0; row < values.size(); ++row) heat.at(static_cast<int>(row), column) = values[row];
  }
  return {.x = {{"Model time", "ms"}, range.from_ms, range.to_ms}, .y = rows, .heatmap = std::move(heat)};
}

void colorBy(Plot& plot, const Quantity& quantity, ColorScale scale, double quantile, double least_top) {
  if (!plot.heatmap) return;
  scale.top = steadyTop(scale.top, std::max(least_top, typicalPeak(*plot.heatmap, quantile)));
  plot.heatmap->scale = scale;
  plot.heatmap->quantity = quantity;
}

QStringList rankNames(uint32_t ranks, uint32_t per_name) {
  QStringList names;
  for (uint32_t first = 0; first < ranks; first += per_name) {
    const uint32_t last = std::min(first + per_name, ranks) - 1;
    names << (first == last ? QString::number(first) : QString("%1–%2").arg(first).arg(last));
  }
  return names;
}

std::vector<Mark> commandMarks(const History& history, TimeRange range) {
  std::vector<Mark> marks;
  const auto& outcomes = history.outcomes();
  for (auto outcome = outcomes.rbegin(); outcome != outcomes.rend() && marks.size() < kMostMarks; ++outcome) {
    if (outcome->time_ms < range.from_ms || outcome->time_ms > range.to_ms || isQuery(*outcome)) continue;
    marks.push_back({outcome->time_ms, markLabel(*outcome),
                     formatModelTime(outcome->time_ms) + ": " + describe(*outcome), isProblem(*outcome)});
  }
  std::reverse(marks.begin(), marks.end());
  return marks;
}

}  // namespace spikehelm::ui

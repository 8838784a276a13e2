#include "ui/overview/plots.h"

#include <algorithm>
#include <cmath>

#include "ui/cortex/layout.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr double kRateColumns = 400, kLoadColumns = 130;
constexpr double kLeastTopHz = 40;  // so that a cortex at rest looks dark, and a stimulus lights it up
constexpr double kMostCells = 100'000;
constexpr uint32_t kMostTrafficRows = 128;
constexpr size_t kMostMarks = 200;

// A few outliers, such as the burst with which a network starts, must not darken everything else.
double typicalPeak(const Heatmap& heat, double quantile) {
  std::vector<double> values;
  std::ranges::copy_if(heat.values, std::back_inserter(values), [](double v) { return std::isfinite(v); });
  if (values.empty()) return 0;
  const auto peak = values.begin() + static_cast<ptrdiff_t>(quantile * (values.size() - 1));
  std::nth_element(values.begin(), peak, values.end());
  return *peak > 0 ? *peak : *std::max_element(peak, values.end());
}

// Columns are whole bins and start at multiples of their width, so they stay the same as the axis scrolls.
template <class ColumnOf>
Plot timeHeatmap(const History& history, TimeRange range, const Axis& rows, double columns,
                 ColumnOf column_of) {
  const double bin_ms = history.run().bin_ms;
  Heatmap heat;
  heat.rows = static_cast<int>(rows.categories.size());
  columns = std::clamp(kMostCells / std::max(heat.rows, 1), 10.0, columns);
  heat.column_width = bin_ms * niceAbove(std::max(1.0, range.length() / columns / bin_ms));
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

void colorBy(Plot& plot, const Quantity& quantity, ColorScale scale, double quantile, double least_top = 0) {
  if (!plot.heatmap) return;
  scale.top = steadyTop(scale.top, std::max(least_top, typicalPeak(*plot.heatmap, quantile)));
  plot.heatmap->scale = scale;
  plot.heatmap->quantity = quantity;
}

QStringList rankNames(uint32_t ranks, uint32_t per_name = 1) {
  QStringList names;
  for (uint32_t first = 0; first < ranks; first += per_name) {
    const uint32_t last = std::min(first + per_name, ranks) - 1;
    names << (first == last ? QString::number(first) : QString("%1–%2").arg(first).arg(last));
  }
  return names;
}

}  // namespace

Plot ratePlot(const History& history, TimeRange range, double previous_top) {
  const Grouping grouping = groupingFor(history.run());
  const Axis rows = Axis::of(groupNoun(history.run()), groupNames(history.run()));
  Plot plot = timeHeatmap(history, range, rows, kRateColumns,
                          [&](TimeRange column) { return history.rates(grouping, column); });
  colorBy(plot, {"Firing rate", "spikes/s"}, {ColorMap::inferno, previous_top, true}, 0.997, kLeastTopHz);
  return plot;
}

Plot loadPlot(const History& history, TimeRange range, double previous_top) {
  const Axis rows = Axis::of("Rank", rankNames(history.run().ranks));
  Plot plot = timeHeatmap(history, range, rows, kLoadColumns, [&](TimeRange column) {
    Work work = history.work(column);
    if (work.model_ms < history.run().dt_ms / 2) return std::vector<double>();
    for (double& seconds : work.useful_s) seconds *= 1000 / work.model_ms;
    return work.useful_s;
  });
  colorBy(plot, {"Work", "CPU s/s"}, {ColorMap::viridis, previous_top}, 0.97);
  return plot;
}

Plot balancePlot(const Plot& load) {
  Plot plot{.x = load.x, .y = {{"Balance", "%"}, 0, 100}};
  if (!load.heatmap) return plot;
  const Heatmap& heat = *load.heatmap;
  for (int column = 0; column < heat.columns; ++column) {
    Work work;
    for (int rank = 0; rank < heat.rows; ++rank) work.useful_s.push_back(heat.at(rank, column));
    plot.trace.emplace_back(heat.left + (column + 0.5) * heat.column_width,
                            100 * work.balance().value_or(NAN));
  }
  return plot;
}

Plot trafficPlot(const History& history, TimeRange range, double previous_top) {
  const uint32_t ranks = history.run().ranks;
  if (ranks == 1) return {.note = "This run has one rank, so there is no traffic between ranks."};
  const uint32_t per_row = (ranks + kMostTrafficRows - 1) / kMostTrafficRows;
  const QStringList names = rankNames(ranks, per_row);
  Heatmap heat{.prints_values = true};
  heat.rows = heat.columns = static_cast<int>(names.size());
  const double model_ms = history.work(range).model_ms;
  heat.values.assign(names.size() * names.size(), model_ms > 0 ? 0 : NAN);
  for (int rank = 0; per_row == 1 && rank < heat.rows; ++rank) heat.at(rank, rank) = NAN;
  for (const TrafficTotal& pair : history.traffic(range)) {
    heat.at(pair.sender / per_row, pair.receiver / per_row) += pair.bytes / model_ms;  // bytes/ms is kB/s
  }
  Plot plot{.x = Axis::of("Receiving rank", names),
            .y = Axis::of("Sending rank", names),
            .heatmap = std::move(heat),
            .left_margin = per_row == 1 ? 48.0 : 94.0};
  colorBy(plot, {"Sent", "kB/s"}, {ColorMap::ice, previous_top}, 1);
  return plot;
}

std::vector<Mark> commandMarks(const History& history, TimeRange range) {
  std::vector<Mark> marks;
  const auto& outcomes = history.outcomes();
  for (auto outcome = outcomes.rbegin(); outcome != outcomes.rend() && marks.size() < kMostMarks; ++outcome) {
    if (outcome->time_ms < range.from_ms || outcome->time_ms > range.to_ms || isQuery(*outcome)) continue;
    marks.push_back({outcome->time_ms, markLabel(*outcome),
                     formatModelTime(outcome->time_ms) + ": " + describe(*outcome), !outcome->applied});
  }
  std::reverse(marks.begin(), marks.end());
  return marks;
}

}  // namespace spikehelm::ui

#include "ui/plot/run_plots.h"

#include <cmath>

#include "ui/store/grouping.h"

namespace spikehelm::ui {
namespace {

constexpr double kRateColumns = 400, kLoadColumns = 130;
constexpr double kLeastTopHz = 40;  // so that a cortex at rest looks dark, and a stimulus lights it up
constexpr uint32_t kMostTrafficRows = 128;

}  // namespace

Plot ratePlot(const History& history, TimeRange range, double previous_top) {
  const Grouping grouping = groupingFor(history.run());
  const Axis rows = Axis::of(groupNoun(history.run()), groupNames(history.run()));
  Plot plot = timeHeatmap(history, range, rows, kRateColumns,
                          [&](TimeRange column) { return history.overviewRates(grouping, column); });
  colorBy(plot, {"Firing rate", "spikes/s"}, {ColorMap::inferno, previous_top, true}, 0.997, kLeastTopHz);
  return plot;
}

Plot loadPlot(const History& history, TimeRange range, double previous_top) {
  const Axis rows = Axis::of("Rank", rankNames(history.run().ranks));
  Plot plot = timeHeatmap(history, range, rows, kLoadColumns, [&](TimeRange column) {
    Work work = history.overviewWork(column);
    if (work.model_ms < history.run().dt_ms / 2) return std::vector<double>();
    for (double& seconds : work.useful_s) seconds *= 1000 / work.model_ms;
    return work.useful_s;
  });
  colorBy(plot, {"Work", "CPU s/s"}, {ColorMap::viridis, previous_top}, 0.97);
  return plot;
}

Plot balancePlot(const History& history, const Plot& load) {
  Plot plot{.x = load.x, .y = {{"Balance", "%"}, 0, 100}};
  if (!load.heatmap) return plot;
  const Heatmap& heat = *load.heatmap;
  for (int column = 0; column < heat.columns; ++column) {
    const double from_ms = heat.left + column * heat.column_width;
    const std::optional<double> balance =
        std::isnan(heat.at(0, column))
            ? std::nullopt
            : history.overviewWork({from_ms, from_ms + heat.column_width}).balance();
    plot.trace.emplace_back(from_ms + heat.column_width / 2, 100 * balance.value_or(NAN));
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

}  // namespace spikehelm::ui

#include "ui/workspaces/load/load_plots.h"

#include <bit>
#include <cmath>

#include "ui/plot/theme.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastRowHeight = 3, kEfficiencyPoints = 130;

uint32_t peakIn(const std::vector<double>& by_rank, uint32_t per_row, uint32_t row) {
  const size_t first = size_t{row} * per_row;
  size_t peak = first;
  for (size_t rank = first; rank < std::min(first + per_row, by_rank.size()); ++rank) {
    if (by_rank[rank] > by_rank[peak]) peak = rank;
  }
  return peak;
}

// One hot cell in thousands must stand out from the usual ones, yet not turn them all dark.
double topWithRoomForPeaks(const Plot& plot) {
  if (!plot.heatmap) return 0;
  return std::min(typicalPeak(*plot.heatmap, 1), 2 * typicalPeak(*plot.heatmap, 0.98));
}

}  // namespace

uint32_t ranksPerRow(uint32_t ranks, double height) {
  const double rows = std::max(8.0, std::floor(height / kLeastRowHeight));
  return std::bit_ceil(static_cast<uint32_t>(std::ceil(ranks / rows)));
}

Plot phasePlot(const History& history, Phase phase, TimeRange range, uint32_t per_row, double columns,
               double previous_top) {
  const Axis rows = Axis::of(per_row == 1 ? "Rank" : "Ranks", rankNames(history.run().ranks, per_row));
  Plot plot = timeHeatmap(history, range, rows, std::max(columns, 10.0), [&](TimeRange column) {
    const std::vector<double> by_rank = history.load(range).peaks(phase, column);
    std::vector<double> by_row(by_rank.empty() ? 0 : rows.categories.size());
    for (uint32_t row = 0; row < by_row.size(); ++row) by_row[row] = by_rank[peakIn(by_rank, per_row, row)];
    return by_row;
  });
  const bool in_exchange = phase == Phase::transfer || phase == Phase::wait;
  colorBy(plot, {"Peak", in_exchange ? "wall s/s" : "CPU s/s"},
          {in_exchange ? ColorMap::ice : ColorMap::viridis, previous_top}, 0.98, topWithRoomForPeaks(plot));
  return plot;
}

uint32_t peakRank(const History& history, Phase phase, TimeRange range, uint32_t per_row, uint32_t row) {
  return peakIn(history.load(range).peaks(phase, range), per_row, row);
}

Plot efficiencyPlot(const History& history, TimeRange range) {
  Plot plot{.x = {{"Model time", "ms"}, range.from_ms, range.to_ms}, .y = {{"Efficiency", "%"}, 0, 100}};
  plot.lines = {
      {"Balance", theme().accent.rgb()}, {"Comm.", theme().warning.rgb()}, {"Product", theme().text.rgb()}};
  const double bin_ms = history.run().bin_ms;
  const double width = bin_ms * niceAbove(std::max(1.0, range.length() / kEfficiencyPoints / bin_ms));
  const double left = std::floor(range.from_ms / width) * width;
  for (int point = 0; point <= kEfficiencyPoints && left + point * width < range.to_ms; ++point) {
    const double from_ms = left + point * width;
    const Efficiency now =
        history.load(range).efficiency({from_ms, from_ms + width}).value_or(Efficiency{NAN, NAN});
    plot.lines[0].points.emplace_back(from_ms + width / 2, 100 * now.balance);
    plot.lines[1].points.emplace_back(from_ms + width / 2, 100 * now.communication);
    plot.lines[2].points.emplace_back(from_ms + width / 2, 100 * now.parallel());
  }
  return plot;
}

}  // namespace spikehelm::ui

#include "ui/workspaces/load/load_plots.h"

#include <bit>
#include <cmath>

#include "ui/plot/theme.h"

namespace spikehelm::ui {
namespace {

using enum Metric::Statistic;

constexpr double kLeastRowHeight = 3, kEfficiencyPoints = 130;

uint32_t peakIn(const std::vector<double>& by_rank, uint32_t per_row, uint32_t row) {
  const size_t first = size_t{row} * per_row;
  size_t peak = first;
  for (size_t rank = first; rank < std::min(first + per_row, by_rank.size()); ++rank) {
    if (by_rank[rank] > by_rank[peak]) peak = rank;
  }
  return peak;
}

}  // namespace

const std::array<Phase, 5> kPhases = {{{"Useful work",
                                        "CPU time for updates and delivery",
                                        {"Peak", "CPU s/s", peak_rate, &RankSample::useful_s},
                                        ColorMap::viridis},
                                       {"Update",
                                        "CPU time for updating neurons",
                                        {"Peak", "CPU s/s", peak_rate, &RankSample::update_s},
                                        ColorMap::viridis},
                                       {"Deliver",
                                        "CPU time for delivering spikes",
                                        {"Peak", "CPU s/s", peak_rate, &RankSample::deliver_s},
                                        ColorMap::viridis},
                                       {"Transfer",
                                        "Time for packing, sending and receiving",
                                        {"Peak", "wall s/s", peak_rate, transferSeconds},
                                        ColorMap::ice},
                                       {"Waiting",
                                        "Time with nothing to do but wait",
                                        {"Peak", "wall s/s", peak_rate, &RankSample::wait_s},
                                        ColorMap::ice}}};

uint32_t ranksPerRow(uint32_t ranks, double height) {
  const double rows = std::max(8.0, std::floor(height / kLeastRowHeight));
  return std::bit_ceil(static_cast<uint32_t>(std::ceil(ranks / rows)));
}

Plot phasePlot(const History& history, const Phase& phase, TimeRange range, uint32_t per_row, double columns,
               double previous_top) {
  const Axis rows = Axis::of(per_row == 1 ? "Rank" : "Ranks", rankNames(history.run().ranks, per_row));
  Plot plot = metricPlot(history, phase.peak, range, columns, rows, [&](const std::vector<double>& by_rank) {
    std::vector<double> by_row(rows.categories.size());
    for (uint32_t row = 0; row < by_row.size(); ++row) by_row[row] = by_rank[peakIn(by_rank, per_row, row)];
    return by_row;
  });
  // One hot cell in thousands must stand out from the usual ones, yet not turn them all dark.
  const double top = std::min(typicalPeak(*plot.heatmap, 1), 2 * typicalPeak(*plot.heatmap, 0.98));
  colorBy(plot, {phase.colors, previous_top}, 0.98, top);
  return plot;
}

uint32_t peakRank(const History& history, const Phase& phase, TimeRange range, uint32_t per_row,
                  uint32_t row) {
  return peakIn(history.series(phase.peak, range).over(range), per_row, row);
}

Plot efficiencyPlot(const History& history, TimeRange range) {
  Plot plot{.x = timeAxis(range), .y = {{"Efficiency", "%"}, 0, 100}};
  plot.lines = {
      {"Balance", theme().accent.rgb()}, {"Comm.", theme().warning.rgb()}, {"Product", theme().text.rgb()}};
  const TimeColumns columns(history.series(kUsefulTime, range), range, kEfficiencyPoints);
  for (int column = 0; column < columns.count; ++column) {
    const Efficiency now = efficiencyOver(history, columns[column]).value_or(Efficiency{NAN, NAN});
    plot.lines[0].points.emplace_back(columns[column].middle(), 100 * now.balance);
    plot.lines[1].points.emplace_back(columns[column].middle(), 100 * now.communication);
    plot.lines[2].points.emplace_back(columns[column].middle(), 100 * now.parallel());
  }
  return plot;
}

}  // namespace spikehelm::ui

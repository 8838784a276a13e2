#include "ui/workspaces/overview/plots.h"

#include <cmath>

#include "ui/plot/theme.h"

namespace spikehelm::ui {
namespace {

constexpr double kLoadColumns = 130;
constexpr uint32_t kMostTrafficRows = 128;

}  // namespace

Plot loadPlot(const History& history, TimeRange range, const RankRows& rows, double previous_top) {
  Plot plot = metricPlot(history, kUsefulTime, range, kLoadColumns, rows);
  colorBy(plot, {ColorMap::viridis, previous_top}, 0.97);
  return plot;
}

Plot balancePlot(const History& history, TimeRange range) {
  Plot plot{
      .x = timeAxis(range), .y = {{"Balance", "%"}, 0, 100}, .lines = {{"Balance", theme().accent.rgb()}}};
  const TimeColumns columns(history.series(kUsefulTime, range), range, kLoadColumns);
  for (int column = 0; column < columns.count; ++column) {
    const std::optional<Efficiency> efficiency = efficiencyOver(history, columns[column]);
    plot.lines[0].points.emplace_back(columns[column].middle(), efficiency ? 100 * efficiency->balance : NAN);
  }
  return plot;
}

Plot trafficPlot(const RunInfo& run, const std::optional<RankTraffic>& traffic, double previous_top) {
  const uint32_t per_row = ranksPerGroup(run, kMostTrafficRows),
                 blocks_per_row = per_row / ranksPerBlock(run);
  const QStringList names = rankNames(run.ranks, per_row);
  Heatmap heat{.quantity = {"Sent", "kB/s"}, .prints_values = true};
  heat.rows = heat.columns = static_cast<int>(names.size());
  heat.values.assign(names.size() * names.size(), traffic ? 0 : NAN);
  for (int rank = 0; per_row == 1 && rank < heat.rows; ++rank) heat.at(rank, rank) = NAN;
  for (const Flow& flow : traffic ? std::span(traffic->flows) : std::span<const Flow>())
    heat.at(flow.from / blocks_per_row, flow.to / blocks_per_row) += flow.volume.bytes / 1000;
  Plot plot{.x = Axis::of("Receiving rank", names),
            .y = Axis::of("Sending rank", names),
            .heatmap = std::move(heat),
            .left_margin = per_row == 1 ? 48.0 : 94.0};
  colorBy(plot, {ColorMap::ice, previous_top}, 1);
  return plot;
}

}  // namespace spikehelm::ui

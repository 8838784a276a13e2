#include "ui/plot/activity/figures.h"
#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::activity {
namespace {

constexpr double kAreaPoints = 380, kPopulationPoints = 140, kMostPoints = 2500;
constexpr double kNamesWidth = 92;

double networkRate(const RunInfo& run, std::span<const double> by_area) {
  double spikes = 0, neurons = 0;
  for (size_t area = 0; area < by_area.size(); ++area) {
    if (run.areas[area].neurons == 0) continue;
    spikes += by_area[area] * run.areas[area].neurons;
    neurons += run.areas[area].neurons;
  }
  return spikes / neurons;
}

// A line for each name, through the middles of the columns of a heatmap.
CaptionedPlot traces(const History& history, Grouping grouping, TimeRange range, const QStringList& names,
                     double points, double last_top, const MapRows& map_rows) {
  Plot plot = metricPlot(history, firingRates(grouping), range, points, Axis::of({}, names), map_rows);
  const Heatmap heat = *std::exchange(plot.heatmap, std::nullopt);
  for (int row = 0; row < heat.rows; ++row) {
    plot.lines.push_back({names[row], seriesColor(row)});
    for (int column = 0; column < heat.columns; ++column)
      plot.lines.back().points.emplace_back(heat.left + (column + 0.5) * heat.column_width,
                                            heat.at(row, column));
  }
  plot.y = {kFiringRate, 0, steadyTop(last_top, typicalPeak(heat, 1))};
  plot.marks = commandMarks(history, range);
  plot.mark_lanes = 1;
  plot.left_margin = 64;
  plot.right_margin = kNamesWidth;
  return {{}, "All neurons, in bins of " + formatDuration(heat.column_width) + '.', std::move(plot)};
}

}  // namespace

QString describeRange(TimeRange range) {
  return formatModelTime(range.from_ms).chopped(3).remove(".0") + " to " +
         formatModelTime(range.to_ms).remove(".0");
}

std::optional<command::Alarm> alarmOf(const Frame& frame) {
  if (frame.alarm.empty()) return std::nullopt;
  const std::optional<Command> command = applied_command({.command = frame.alarm, .applied = true});
  return command && command->is("alarm") ? std::optional(alarm_of(*command)) : std::nullopt;
}

CaptionedPlot areaTraces(const History& history, const Scope& scope, TimeRange range, double last_top) {
  const RunInfo& run = history.run();
  const QStringList names = scope.area ? QStringList{scope.name, "Network"} : QStringList{"Network"};
  CaptionedPlot figure =
      traces(history, Grouping::areas, range, names, kAreaPoints, last_top, [&](const Signal& rates) {
        return scope.area ? std::vector{rates[*scope.area], networkRate(run, rates)}
                          : std::vector{networkRate(run, rates)};
      });
  if (scope.area) figure.plot.lines.back().color = theme().muted.rgb();
  figure.title = "Rate of " + scope.name;
  figure.explanation += " Click to look back, drag to zoom.";
  if (const auto alarm = history.latest() != nullptr ? alarmOf(*history.latest()) : std::nullopt) {
    figure.plot.lines.push_back({"Alarm limit",
                                 theme().problem.rgb(),
                                 {{range.from_ms, alarm->rate_hz}, {range.to_ms, alarm->rate_hz}},
                                 false,
                                 Qt::DashLine});
    figure.plot.y.high = std::max(figure.plot.y.high, steadyTop(0, 1.05 * alarm->rate_hz));
  }
  return figure;
}

CaptionedPlot populationTraces(const History& history, const Scope& scope, TimeRange range, double last_top,
                               double bin_ms) {
  // The slack keeps a rounding error from choosing the next wider bin.
  const double points =
      bin_ms > 0 ? std::min(kMostPoints, range.length() / bin_ms * (1 + 1e-9)) : kPopulationPoints;
  CaptionedPlot figure =
      traces(history, Grouping::populations, range, scope.names, points, last_top, [&](const Signal& all) {
        Signal rates;
        rates.reserve(scope.populations.size());
        for (const uint32_t population : scope.populations) rates.push_back(all[population]);
        return rates;
      });
  for (Mark& mark : figure.plot.marks)
    mark.shades = mark.shades &&
                  std::ranges::find_first_of(mark.populations, scope.populations) != mark.populations.end();
  figure.title = "Population rates in " + scope.name + scope.remark;
  return figure;
}

}  // namespace spikehelm::ui::activity

#include <cmath>

#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/wording.h"
#include "ui/workspaces/activity/alarm_controls.h"
#include "ui/workspaces/activity/figures.h"

namespace spikehelm::ui::activity {
namespace {

constexpr double kAreaPoints = 380, kPopulationPoints = 140;
constexpr double kNamesWidth = 92;
constexpr size_t kMostCorrelationBins = 2000, kLeastCorrelationBins = 20;
constexpr double kCorrelationBinMs = 4;
constexpr qsizetype kMostCorrelated = 128, kMostPrinted = 10;

const Quantity kRate{"Firing rate", "spikes/s"};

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
  plot.y = {kRate, 0, steadyTop(last_top, typicalPeak(heat, 1))};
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

RateSeries rateSeries(const History& history, Grouping grouping, size_t groups, TimeRange range,
                      double bin_ms, size_t most) {
  RateSeries series{{}, std::vector<Signal>(groups)};
  const auto first = static_cast<int64_t>(std::ceil(range.from_ms / bin_ms - 1e-6));
  const auto end =
      static_cast<int64_t>(std::floor(std::min(range.to_ms, history.kept().to_ms) / bin_ms + 1e-6));
  size_t count = 0;
  for (int64_t bin = end - 1; bin >= std::max(first, end - static_cast<int64_t>(most)); --bin) {
    const std::vector<double> rates = history.rates(grouping, {bin * bin_ms, (bin + 1) * bin_ms});
    if (rates.empty() && count > 0) break;
    if (rates.empty()) continue;
    series.time = {bin * bin_ms, (bin + static_cast<int64_t>(++count)) * bin_ms};
    for (size_t group = 0; group < groups; ++group) series.groups[group].push_back(rates[group]);
  }
  for (Signal& signal : series.groups) std::reverse(signal.begin(), signal.end());
  return series;
}

ColorScale rateScale(std::span<const double> rates) {
  const bool runs_away = std::ranges::any_of(rates, [](double rate) { return rate > 200; });
  return {.map = ColorMap::inferno, .top = runs_away ? 1000.0 : 100.0, .bottom = 0.1, .logarithmic = true};
}

Plot rateMap(const LayerTable& table, std::span<const double> rates, const ColorScale& scale) {
  if (rates.empty()) return {.note = "No rates are known for this time."};
  Heatmap heat{.quantity = kRate, .scale = scale, .prints_values = true, .absent = "no neurons"};
  heat.rows = static_cast<int>(table.areas.size());
  heat.columns = static_cast<int>(table.kinds.size());
  for (const std::optional<uint32_t> population : table.cells)
    heat.values.push_back(population ? rates[*population] : NAN);
  return {.x = Axis::of("Population", table.kinds),
          .y = Axis::of("Area", table.areas),
          .heatmap = std::move(heat)};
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

CaptionedPlot populationTraces(const History& history, const Scope& scope, TimeRange range, double last_top) {
  CaptionedPlot figure = traces(history, Grouping::populations, range, scope.names, kPopulationPoints,
                                last_top, [&](const Signal& all) {
                                  Signal rates;
                                  rates.reserve(scope.populations.size());
                                  for (const uint32_t population : scope.populations)
                                    rates.push_back(all[population]);
                                  return rates;
                                });
  figure.title = "Rates of the populations of " + scope.name + scope.remark;
  return figure;
}

CaptionedPlot correlationMatrix(const History& history, TimeRange range) {
  const RunInfo& run = history.run();
  const QString noun = groupNoun(run);
  const QStringList all = groupNames(run), names = all.mid(0, kMostCorrelated);
  CaptionedPlot figure{"Correlation between " + noun.toLower() + 's'};
  if (names.size() < all.size())
    figure.title += QString(" (the first %1 of %2)").arg(names.size()).arg(all.size());
  const double bin_ms = run.bin_ms * std::max(1.0, std::round(kCorrelationBinMs / run.bin_ms));
  RateSeries series =
      rateSeries(history, groupingFor(run), names.size(), range, bin_ms, kMostCorrelationBins);
  if (names.size() < 2 || series.groups[0].size() < kLeastCorrelationBins) {
    figure.plot.note =
        names.size() < 2
            ? "This model has only one population."
            : "Correlations need " + formatDuration(kLeastCorrelationBins * bin_ms) + " of model time.";
    return figure;
  }
  const auto count = static_cast<int>(names.size());
  figure.explanation = QString("Pearson's r of the rates in bins of %1, %2.")
                           .arg(formatDuration(bin_ms), describeRange(series.time));
  figure.plot = {.x = Axis::of(noun, names),
                 .y = Axis::of(noun, names),
                 .heatmap = Heatmap{.quantity = {"Correlation", "r"},
                                    .scale = {.map = ColorMap::opposed, .top = 1, .bottom = -1},
                                    .rows = count,
                                    .columns = count,
                                    .values = correlationsOf(std::move(series.groups)),
                                    .prints_values = count <= kMostPrinted,
                                    .absent = "undefined, as a rate is constant"}};
  return figure;
}

}  // namespace spikehelm::ui::activity

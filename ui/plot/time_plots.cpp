#include "ui/plot/time_plots.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ui/plot/theme.h"
#include "ui/store/periods.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr double kMostCells = 100'000;
constexpr size_t kMostFlags = 200, kMostBands = 1000;

Axis rowsOf(const Metric& metric, const RunInfo& run) {
  if (metric.rows == Metric::Rows::one) return Axis::of({}, {"All"});
  if (metric.rows == Metric::Rows::ranks) return Axis::of("Rank", rankNames(run.ranks));
  const Grouping grouping = metric.rows == Metric::Rows::areas ? Grouping::areas : Grouping::populations;
  return Axis::of(groupNoun(run, grouping), groupNames(run, grouping));
}

Mark markOf(const Period& period, double now_ms) {
  const auto [from_ms, to_ms] = period.time;
  const QString what = period.outcome != nullptr ? text(period.outcome->command) : period.label;
  Mark mark{.x = from_ms, .label = period.label, .populations = period.populations};
  if (period.kind == Period::Kind::moment) {
    mark.detail = formatModelTime(from_ms) + ": " + what;
    return mark;
  }
  mark.detail = QString("%1 %2 %3: %4")
                    .arg(period.outcome != nullptr ? "From" : "From before", formatModelTime(from_ms),
                         std::isinf(to_ms) ? "on" : "to " + formatModelTime(to_ms), what);
  mark.until = std::isinf(to_ms) ? std::max(from_ms, now_ms) : to_ms;
  mark.shades = period.kind != Period::Kind::edit;
  mark.color = (period.kind == Period::Kind::stimulus  ? theme().warning
                : period.kind == Period::Kind::silence ? theme().muted
                                                       : theme().accent)
                   .rgb();
  return mark;
}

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

TimeColumns::TimeColumns(const Series& series, TimeRange range, double most)
    : width_ms(series.resolution_ms * niceAbove(std::max(1.0, range.length() / most / series.resolution_ms))),
      left_ms(std::floor(range.from_ms / width_ms) * width_ms),
      count(static_cast<int>(std::ceil((range.to_ms - left_ms) / width_ms))) {}

Plot metricPlot(const History& history, const Metric& metric, TimeRange range, double most_columns) {
  return metricPlot(history, metric, range, most_columns, rowsOf(metric, history.run()), nullptr);
}

Plot metricPlot(const History& history, const Metric& metric, TimeRange range, double most_columns,
                const Axis& rows, const MapRows& map_rows) {
  const Series series = history.series(metric, range);
  const auto row_count = static_cast<int>(rows.categories.size());
  const TimeColumns columns(series, range,
                            std::max(10.0, std::min(kMostCells / std::max(row_count, 1), most_columns)));
  Heatmap heat{.quantity = {metric.name, metric.unit},
               .rows = row_count,
               .columns = columns.count,
               .left = columns.left_ms,
               .column_width = columns.width_ms,
               .values = std::vector<double>(static_cast<size_t>(row_count) * columns.count, NAN)};
  for (int column = 0; column < columns.count; ++column) {
    std::vector<double> values = series.over(columns[column]);
    if (map_rows && !values.empty()) values = map_rows(values);
    for (int row = 0; row < std::ssize(values); ++row) heat.at(row, column) = values[row];
  }
  return {.x = timeAxis(history.run(), range), .y = rows, .heatmap = std::move(heat)};
}

Plot metricPlot(const History& history, const Metric& metric, TimeRange range, double most_columns,
                const RankRows& rows) {
  const auto peaks = [&](const std::vector<double>& by_rank) {
    std::vector<double> by_row(rows.ranks.size());
    for (size_t row = 0; row < by_row.size(); ++row) {
      for (const uint32_t rank : rows.ranks[row]) by_row[row] = std::max(by_row[row], by_rank[rank]);
    }
    return by_row;
  };
  return metricPlot(history, metric, range, most_columns, Axis::of(rows.title, rows.names), peaks);
}

uint32_t peakRank(const History& history, const Metric& metric, const std::vector<uint32_t>& ranks,
                  TimeRange time) {
  const std::vector<double> by_rank = history.series(metric, time).over(time);
  return by_rank.empty() ? ranks[0]
                         : std::ranges::max(ranks, {}, [&](uint32_t rank) { return by_rank[rank]; });
}

void colorBy(Plot& plot, ColorScale scale, double quantile, double least_top) {
  scale.top = steadyTop(scale.top, std::max(least_top, typicalPeak(*plot.heatmap, quantile)));
  plot.heatmap->scale = scale;
}

Plot ratePlot(const History& history, TimeRange range, double previous_top) {
  constexpr double kColumns = 400;
  constexpr double kLeastTopHz = 40;  // so that a cortex at rest looks dark, and a stimulus lights it up
  Plot plot = metricPlot(history, firingRates(groupingFor(history.run())), range, kColumns);
  colorBy(plot, {ColorMap::inferno, previous_top, true}, 0.997, kLeastTopHz);
  return plot;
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
  const std::vector<Period> periods = periodsIn(history, range);
  std::vector<Mark> marks;
  std::set<std::pair<double, std::string_view>> in_periods;
  for (const Period& period : periods) {
    if (period.outcome != nullptr) in_periods.emplace(period.outcome->time_ms, period.outcome->command);
  }
  for (const Period& period : std::span(periods).last(std::min(periods.size(), kMostBands))) {
    if (period.time.length() > 0 || period.kind == Period::Kind::moment)
      marks.push_back(markOf(period, history.kept().to_ms));
  }
  const auto& outcomes = history.outcomes();
  std::vector<Mark> flags;
  for (auto outcome = outcomes.rbegin(); outcome != outcomes.rend() && flags.size() < kMostFlags; ++outcome) {
    if (outcome->time_ms < range.from_ms || outcome->time_ms > range.to_ms || isQuery(*outcome)) continue;
    if (outcome->applied && in_periods.contains({outcome->time_ms, outcome->command})) continue;
    flags.push_back({outcome->time_ms, markLabel(*outcome),
                     formatModelTime(outcome->time_ms) + ": " + describe(*outcome), isProblem(*outcome)});
  }
  marks.insert(marks.end(), flags.rbegin(), flags.rend());
  std::ranges::stable_sort(marks, {}, &Mark::x);
  return marks;
}

}  // namespace spikehelm::ui

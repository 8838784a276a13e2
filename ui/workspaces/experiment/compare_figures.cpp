#include "ui/workspaces/experiment/compare_figures.h"

#include <cmath>

#include "ui/plot/activity/layers.h"
#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kLeftMargin = 78, kRightMargin = 84, kBareMargin = 8;
constexpr size_t kMostMarks = 60;
constexpr double kTickShare = 0.004;  // of the time axis
constexpr double kUsualQuantile = 0.995;

// Several groups have too many lines to name beside the plot, so they get a key above it.
Plot timePlot(TimeRange range, bool names_lines = true) {
  return {.x = timeAxis(range),
          .left_margin = kLeftMargin,
          .right_margin = names_lines ? kRightMargin : kBareMargin};
}

Line lineOf(const Compared& compared, const ComparedRates::Columns& columns, const NamedGroup& group,
            const QString& name, QRgb color) {
  Line line{name, color};
  for (size_t column = 0; column < columns.size(); ++column) {
    line.points.emplace_back(compared.rates.middleOf(column),
                             compared.comparison.meanOf(columns[column], group.populations));
  }
  return line;
}

double peakOf(const std::vector<Line>& lines) {
  double peak = 0;
  for (const Line& line : lines) {
    for (const QPointF& point : line.points) peak = std::fmax(peak, std::abs(point.y()));
  }
  return peak;
}

std::vector<Mark> ownMarks(const Compared& compared) {
  std::vector<Mark> marks;
  for (const auto& [outcome, in_reference] : compared.comparison.ownCommands()) {
    if (outcome->time_ms < compared.range.from_ms || outcome->time_ms > compared.range.to_ms) continue;
    if (marks.size() == kMostMarks) break;
    const QString& line = in_reference ? compared.reference_name : compared.shown_name;
    if (!marks.empty() && marks.back().x == outcome->time_ms && marks.back().detail.startsWith(line + ',')) {
      marks.back().label += ", " + markLabel(*outcome);
      marks.back().detail += ' ' + describe(*outcome);
      continue;
    }
    marks.push_back({outcome->time_ms,
                     (compared.comparison.hasReference() ? line + ": " : QString()) + markLabel(*outcome),
                     QString("%1, %2: %3").arg(line, formatModelTime(outcome->time_ms), describe(*outcome))});
  }
  return marks;
}

}  // namespace

std::vector<NamedGroup> groupsOf(const RunInfo& run, Grouping grouping) {
  std::vector<NamedGroup> groups;
  for (const QString& name : groupNames(run, grouping)) groups.push_back({name});
  for (uint32_t p = 0; p < run.populations.size(); ++p)
    groups[grouping == Grouping::areas ? run.populations[p].area : p].populations.push_back(p);
  return groups;
}

QColor shownColor() { return theme().accent; }

QColor referenceColor() { return theme().warning; }

Plot overlaidRates(const Compared& compared, const std::vector<NamedGroup>& groups, double last_top) {
  const bool several = groups.size() > 1;
  Plot plot = timePlot(compared.range, !several);
  for (size_t i = 0; i < groups.size(); ++i) {
    if (several) plot.key.push_back({groups[i].name, activity::seriesColor(i)});
    // The shown line comes last, so that it lies on top where both are equal.
    if (compared.comparison.hasReference()) {
      plot.lines.push_back(
          lineOf(compared, compared.rates.reference, groups[i],
                 several ? groups[i].name + ", " + compared.reference_name : compared.reference_name,
                 several ? activity::seriesColor(i) : referenceColor().rgb()));
      if (several) plot.lines.back().stroke = Qt::DotLine;
    }
    plot.lines.push_back(lineOf(compared, compared.rates.shown, groups[i],
                                several ? groups[i].name : compared.shown_name,
                                several ? activity::seriesColor(i) : shownColor().rgb()));
  }
  plot.y = {{"Rate", kDifference.unit}, 0, steadyTop(last_top, peakOf(plot.lines))};
  plot.marks = ownMarks(compared);
  plot.mark_lanes = several ? 0 : 1;
  return plot;
}

Plot differenceTraces(const Compared& compared, const std::vector<NamedGroup>& groups, double last_top) {
  Plot plot = timePlot(compared.range, groups.size() == 1);
  for (size_t i = 0; i < groups.size(); ++i) {
    plot.lines.push_back(lineOf(compared, compared.rates.difference, groups[i], groups[i].name,
                                groups.size() > 1 ? activity::seriesColor(i) : theme().text.rgb()));
  }
  const double top = steadyTop(last_top, peakOf(plot.lines));
  plot.y = {kDifference, -top, top};
  plot.y.ticks = {-top, 0, top};
  return plot;
}

Plot differenceMap(const Compared& compared, const QString& noun, const std::vector<NamedGroup>& groups,
                   const Divergence& divergence, double last_top) {
  const ComparedRates& rates = compared.rates;
  Plot plot = timePlot(compared.range);
  Heatmap heat{.quantity = kDifference,
               .rows = static_cast<int>(groups.size()),
               .columns = static_cast<int>(rates.difference.size()),
               .left = rates.left_ms,
               .column_width = rates.bin_ms};
  QStringList names;
  for (const NamedGroup& group : groups) {
    for (const std::vector<double>& column : rates.difference)
      heat.values.push_back(compared.comparison.meanOf(column, group.populations));
    if (const std::optional<double> first_ms = divergence.firstMs(group.populations)) {
      const auto row = static_cast<double>(names.size());
      plot.bars.push_back(
          {*first_ms - kTickShare * compared.range.length(), *first_ms, row, row + 1, qRgb(0, 0, 0)});
    }
    names << group.name;
  }
  // No difference and no data would look alike.
  const TimeRange both = compared.comparison.common();
  for (const TimeRange part :
       {TimeRange{compared.range.from_ms, both.from_ms}, {both.to_ms, compared.range.to_ms}}) {
    if (part.length() > 0)
      plot.bars.push_back(
          {part.from_ms, part.to_ms, 0, 1.0 * heat.rows, theme().control.rgb(), "Not in both lines"});
  }
  Heatmap sizes = heat;
  for (double& value : sizes.values) value = std::abs(value);
  const double top = steadyTop(last_top, typicalPeak(sizes, kUsualQuantile));
  heat.scale = {.map = ColorMap::opposed, .top = top, .bottom = -top};
  plot.y = Axis::of(noun, names);
  plot.heatmap = std::move(heat);
  return plot;
}

}  // namespace spikehelm::ui::experiment

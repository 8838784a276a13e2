#include "ui/workspaces/weights/figures.h"

#include <cmath>

#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::weights {
namespace {

constexpr double kColumns = 300;
constexpr double kLeftMargin = 72;
constexpr double kLeastSpread = 1e-7;  // relative; weights that differ by less count as one
constexpr const char* kUnmeasured = "The engine has measured no weights of this projection up to this time.";
constexpr const char* kNoHistogram =
    "There is no histogram: either all weights are equal, or the model is too large to have one for every "
    "projection.";

bool isOneValue(double low, double high) { return high - low <= kLeastSpread * std::abs(low + high); }

// One value gets the middle of a bin.
Bins binsBetween(double low, double high, size_t count) {
  if (!isOneValue(low, high)) return {low, high, count};
  const double reach = low == 0 ? 1 : std::abs(low) / 10;
  return {low - reach, low + reach, kWeightBins + 1};
}

QString precisely(double value) { return QString::number(value, 'g', 5); }

QString withUnit(double value, const Projection& projection) {
  return (precisely(value) + ' ' + projection.unit).trimmed();
}

QString whyFixed(const Projection& projection) {
  return projection.is_short_term
             ? "They never change. The share of its weight that each spike delivers does, and is not shown."
             : "The weights of static synapses never change.";
}

// The columns start at multiples of their width, so that they stay the same as the axis scrolls.
struct Course {
  Course(const History& history, const Projection& projection, TimeRange range)
      : width_ms(niceAbove(std::max(range.length() / kColumns, history.run().dt_ms))),
        left_ms(std::floor(range.from_ms / width_ms) * width_ms) {
    const double end_ms = std::min(range.to_ms, history.kept().to_ms);
    for (int column = 0; left_ms + column * width_ms < end_ms; ++column)
      ends.push_back(weightsAt(history, projection, std::min(left_ms + (column + 1) * width_ms, end_ms)));
  }

  double width_ms, left_ms;
  std::vector<TimedWeights> ends;  // by column
};

Plot overTime(const History& history, TimeRange range) {
  return {.x = timeAxis(range), .marks = commandMarks(history, range), .left_margin = kLeftMargin};
}

Line outlineOf(const Bins& bins, const TimedWeights& earlier) {
  Line line{"At " + formatDuration(earlier.time_ms), theme().warning.rgb()};
  const std::vector<double> percentages = percentagesIn(bins, *earlier.weights);
  for (size_t bin = 0; bin < bins.count; ++bin) {
    for (const size_t edge : {bin, bin + 1})
      line.points.emplace_back(bins.low + static_cast<double>(edge) * bins.width(), percentages[bin]);
  }
  return line;
}

}  // namespace

std::vector<double> percentagesIn(const Bins& bins, const Weights& weights) {
  std::vector<double> percentages(bins.count);
  const auto count = static_cast<double>(bins.count);
  const auto placeOf = [&](double weight) { return (weight - bins.low) / bins.width(); };
  const double low = placeOf(weights.summary.low), high = placeOf(weights.summary.high);
  if (isOneValue(weights.summary.low, weights.summary.high) || high - low < 1e-9) {
    if (low >= 0 && low <= count + 1e-9)
      percentages[std::min(static_cast<size_t>(low), bins.count - 1)] = 100;
    return percentages;
  }
  const double width = (high - low) / kWeightBins;
  for (uint32_t own = 0; own < kWeightBins; ++own) {
    const double from = std::clamp(low + own * width, 0.0, count);
    const double to = std::clamp(low + (own + 1) * width, 0.0, count);
    for (auto bin = static_cast<size_t>(from); static_cast<double>(bin) < to; ++bin) {
      const auto edge = static_cast<double>(bin);
      const double part = (std::min(to, edge + 1) - std::max(from, edge)) / width;
      if (part > 1e-9) percentages[bin] += 100 * part * weights.shares[own];
    }
  }
  return percentages;
}

CaptionedPlot distribution(const History& history, const Projection& projection, double time_ms,
                           double last_top) {
  const auto [measured_ms, weights] = weightsAt(history, projection, time_ms);
  CaptionedPlot figure{"Weights of " + projection.name};
  Plot& plot = figure.plot;
  if (weights == nullptr) {
    plot.note = kUnmeasured;
    return figure;
  }
  const WeightSummary& summary = weights->summary;
  if (!projection.fixed) figure.title += " at " + formatModelTime(measured_ms);
  figure.explanation = describeSource(projection, summary) + '.';
  if (const double factor = scaleFactor(history.run(), projection, history.frameAt(time_ms)->edits);
      factor != 1)
    figure.explanation += " Spikes deliver " + precisely(factor) + "× these.";
  if (projection.has_only_mean) {
    plot.note = "The mean weight is " + withUnit(summary.mean, projection) + ".\n" + kNoHistogram;
    return figure;
  }

  const Bins bins = binsBetween(summary.low, summary.high, kWeightBins);
  const std::vector<double> percentages = percentagesIn(bins, *weights);
  plot = {
      .x = {{"Weight", projection.unit}, bins.low, bins.high},
      .y = {{"Synapses", "%"}, 0, steadyTop(last_top, std::ranges::max(percentages))},
      .marks = {{summary.mean, "Mean " + withUnit(summary.mean, projection),
                 "Mean " + withUnit(summary.mean, projection) + ", SD " + withUnit(summary.std, projection)}},
      .mark_lanes = 1,
      .left_margin = 52,
      .right_margin = 20};
  for (size_t bin = 0; bin < bins.count; ++bin) {
    const double from = bins.low + static_cast<double>(bin) * bins.width(), to = from + bins.width();
    const QString where = isOneValue(summary.low, summary.high) && percentages[bin] > 0
                              ? "at " + withUnit(summary.mean, projection)
                              : "from " + precisely(from) + " to " + withUnit(to, projection);
    plot.bars.push_back({from,
                         to,
                         percentages[bin],
                         0,
                         theme().accent.rgb(),
                         {},
                         formatValue(percentages[bin]) + "% of the synapses are " + where});
  }
  // One value at the start would only be a spike that leaves the plot.
  if (const TimedWeights first = firstWeights(history, projection);
      first.weights != nullptr && first.weights != weights &&
      !isOneValue(first.weights->summary.low, first.weights->summary.high)) {
    plot.lines.push_back(outlineOf(bins, first));
    plot.right_margin = 76;
  }
  return figure;
}

CaptionedPlot distributionOverTime(const History& history, const Projection& projection, TimeRange range,
                                   double last_top) {
  CaptionedPlot figure{"Distribution over time",
                       projection.fixed
                           ? whyFixed(projection)
                           : "Each column is a histogram of the weights. Click to look back, drag to zoom.",
                       overTime(history, range)};
  Plot& plot = figure.plot;
  if (projection.has_only_mean) {
    plot.note = kNoHistogram;
    return figure;
  }
  const Course course(history, projection, range);
  double low = INFINITY, high = -INFINITY, narrowest = INFINITY;
  for (const auto& [time_ms, weights] : course.ends) {
    if (weights == nullptr) continue;
    low = std::min(low, weights->summary.low);
    high = std::max(high, weights->summary.high);
    narrowest = std::min(narrowest, weights->summary.high - weights->summary.low);
  }
  if (low > high) {
    plot.note = projection.fixed ? "No model time has passed yet." : kUnmeasured;
    return figure;
  }
  const Bins bins = binsBetween(low, high, narrowest < high - low ? 2 * kWeightBins : kWeightBins);
  const int rows = static_cast<int>(bins.count);
  Heatmap heat{.quantity = {"Synapses", "%"},
               .rows = rows,
               .columns = static_cast<int>(course.ends.size()),
               .left = course.left_ms,
               .column_width = course.width_ms,
               .values = std::vector<double>(bins.count * course.ends.size(), NAN)};
  for (int column = 0; column < heat.columns; ++column) {
    const Weights* weights = course.ends[column].weights;
    if (weights == nullptr) continue;
    const std::vector<double> percentages = percentagesIn(bins, *weights);
    for (int bin = 0; bin < rows; ++bin) heat.at(rows - 1 - bin, column) = percentages[bin];
  }
  plot.y = {{"Weight", projection.unit}, bins.low, bins.high};
  plot.mark_lanes = plot.marks.empty() ? 0 : 1;
  plot.heatmap = std::move(heat);
  colorBy(plot, {ColorMap::viridis, last_top, true}, 0.99);
  return figure;
}

CaptionedPlot meanOverTime(const History& history, const Projection& projection, TimeRange range,
                           bool with_spread) {
  CaptionedPlot figure{"Mean weight over time", {}, overTime(history, range)};
  Plot& plot = figure.plot;
  const TimedWeights first = firstWeights(history, projection);
  std::vector<TimedWeights> samples = {weightsAt(history, projection, range.from_ms)};
  if (samples[0].weights == nullptr && first.time_ms <= range.to_ms) samples[0] = first;
  std::ranges::copy(Course(history, projection, range).ends, std::back_inserter(samples));
  std::erase_if(samples, [](const TimedWeights& each) { return each.weights == nullptr; });
  const auto repeated = std::ranges::unique(samples, {}, &TimedWeights::time_ms);
  samples.erase(repeated.begin(), repeated.end());
  if (samples.empty()) {
    plot.note = kUnmeasured;
    return figure;
  }

  double low = INFINITY, high = -INFINITY;
  const auto addLine = [&](const char* name, double deviations) {
    Line& line =
        plot.lines.emplace_back(Line{.name = name,
                                     .color = (deviations == 0 ? theme().accent : theme().muted).rgb(),
                                     .markers = samples.size() == 1,
                                     .stroke = deviations == 0 ? Qt::SolidLine : Qt::DashLine});
    for (const auto& [time_ms, weights] : samples) {
      const double value = weights->summary.mean + deviations * weights->summary.std;
      line.points.emplace_back(time_ms, value);
      low = std::min(low, value);
      high = std::max(high, value);
    }
  };
  const WeightSummary& last = samples.back().weights->summary;
  with_spread = with_spread && last.std > 0;
  if (with_spread) addLine("+1 SD", 1);
  addLine("Mean", 0);
  if (with_spread) addLine("−1 SD", -1);
  const Bins bins = binsBetween(low, high, 5);
  const double step = niceAbove((bins.high - bins.low) / 5);
  plot.y = {{"Weight", projection.unit},
            step * std::floor(bins.low / step - 0.05),
            step * std::ceil(bins.high / step + 0.05)};
  figure.explanation = projection.synapse + ". " + describeSource(projection, last) + '.';
  return figure;
}

}  // namespace spikehelm::ui::weights

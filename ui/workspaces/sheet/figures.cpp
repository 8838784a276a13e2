#include "ui/workspaces/sheet/figures.h"

#include <cmath>

#include "ui/plot/activity/figures.h"
#include "ui/plot/time_plots.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::sheet {
namespace {

constexpr double kColumns = 400;
constexpr double kLeastTopHz = 10, kPeakQuantile = 0.995;
constexpr int kPeakSamples = 32;
constexpr QRgb kUnknown = qRgb(150, 157, 170);

// Times are sums of steps, so a span that only touches the range could seem to reach into it.
auto spansIn(const History& history, TimeRange range) {
  const double slack_ms = std::min(history.run().dt_ms, range.length()) / 4;
  return overlapping(history.sheetSpans(range), {range.from_ms + slack_ms, range.to_ms - slack_ms});
}

std::span<const uint32_t> neuronsOf(const RunInfo& run, SheetCells cells) {
  return std::span(run.sheet_neurons).subspan(cells.first, cells.count);
}

// The cells of a sheet in equal strips or rings.
struct Strips {
  Axis axis;
  std::vector<int> of_cell;
  int count = 0;
};

Strips stripsOf(const SheetInfo& info, Profile profile, QPointF spot) {
  const double width = info.width / info.columns, height = info.height / info.rows;
  const double ring = std::max(width, height);
  const auto apart = [&](double offset, double size) {
    return info.wraps ? std::remainder(offset, size) : offset;
  };
  Strips strips;
  for (uint32_t row = 0; row < info.rows; ++row) {
    for (uint32_t column = 0; column < info.columns; ++column) {
      const double distance = std::hypot(apart(info.left + (column + 0.5) * width - spot.x(), info.width),
                                         apart(info.bottom + (row + 0.5) * height - spot.y(), info.height));
      const double strip = profile == Profile::x   ? column
                           : profile == Profile::y ? row
                                                   : std::fmin(distance / ring, info.rows + info.columns);
      strips.count = std::max(strips.count, strips.of_cell.emplace_back(static_cast<int>(strip)) + 1);
    }
  }
  strips.axis = profile == Profile::x   ? Axis{{"x"}, info.left, info.left + info.width}
                : profile == Profile::y ? Axis{{"y"}, info.bottom, info.bottom + info.height}
                                        : Axis{{"Distance"}, 0, strips.count * ring};
  return strips;
}

// Fills in each strip's spikes, and gives the model time that is known in each column. A span that lies in
// several columns counts in proportion.
std::vector<double> countSpikes(Heatmap& heat, const History& history, SheetCells cells,
                                const Strips& strips) {
  std::vector<double> known_ms(heat.columns), spikes(strips.count);
  for (const SheetSpan& span : spansIn(history, {heat.left, heat.left + heat.columns * heat.column_width})) {
    std::ranges::fill(spikes, 0);
    for (const auto [cell, count] : span.countsOf(cells)) spikes[strips.of_cell[cell - cells.first]] += count;
    const int first = static_cast<int>(std::max(0.0, (span.time.from_ms - heat.left) / heat.column_width));
    for (int column = first; column < heat.columns; ++column) {
      const double from_ms = heat.left + column * heat.column_width;
      if (from_ms >= span.time.to_ms) break;
      const double shared_ms = intersection(span.time, {from_ms, from_ms + heat.column_width}).length();
      if (shared_ms < 1e-6 * history.run().dt_ms) continue;
      known_ms[column] += shared_ms;
      for (int strip = 0; strip < strips.count; ++strip)
        heat.at(strips.count - 1 - strip, column) += spikes[strip] * shared_ms / span.time.length();
    }
  }
  return known_ms;
}

// An empty stretch would otherwise pass for silence.
void coverUnknown(Plot& plot, const Heatmap& heat, std::span<const double> known_ms) {
  for (int column = 0; column < heat.columns; ++column) {
    if (known_ms[column] > 0) continue;
    const double from_ms = heat.left + column * heat.column_width;
    if (column == 0 || known_ms[column - 1] > 0)
      plot.bars.push_back({from_ms, 0, plot.y.high, plot.y.low, kUnknown, "Not kept"});
    plot.bars.back().to = from_ms + heat.column_width;
  }
}

}  // namespace

SheetRates ratesOn(const History& history, size_t sheet, TimeRange range) {
  const SheetCells cells = cellsOfSheet(history.run(), sheet);
  SheetRates rates{{}, std::vector<double>(cells.count)};
  double model_ms = 0;
  auto spans = spansIn(history, range);
  if (spans.size() > 1 && spans.front().time.middle() < range.from_ms) spans.advance(1);
  if (spans.size() > 1 && spans.back().time.middle() > range.to_ms) spans = {spans.begin(), spans.end() - 1};
  for (const SheetSpan& span : spans) {
    rates.time = {model_ms > 0 ? rates.time.from_ms : span.time.from_ms, span.time.to_ms};
    model_ms += span.time.length();
    for (const auto [cell, spikes] : span.countsOf(cells)) rates.hz[cell - cells.first] += spikes;
  }
  const std::span<const uint32_t> neurons = neuronsOf(history.run(), cells);
  for (size_t cell = 0; cell < cells.count; ++cell)
    rates.hz[cell] = neurons[cell] == 0 ? NAN
                     : model_ms > 0     ? 1000 * rates.hz[cell] / neurons[cell] / model_ms
                                        : 0;
  return rates;
}

double peakRate(const History& history, size_t sheet, TimeRange range, double average_ms) {
  const auto spans = spansIn(history, range);
  double peak = kLeastTopHz;
  if (spans.empty()) return peak;
  const TimeRange known = intersection(range, {spans.front().time.from_ms, spans.back().time.to_ms});
  // The samples lie at multiples of their distance, so that they stay the same as the axis scrolls.
  const double apart_ms = niceAbove(std::max(known.length() / kPeakSamples, average_ms));
  const double first_ms = std::floor(known.from_ms / apart_ms) * apart_ms;
  for (int sample = 0; first_ms + sample * apart_ms < known.to_ms; ++sample) {
    const double to_ms = std::min(first_ms + (sample + 1) * apart_ms, known.to_ms);
    const Heatmap heat{.values = ratesOn(history, sheet, {to_ms - average_ms, to_ms}).hz};
    peak = std::max(peak, typicalPeak(heat, kPeakQuantile));
  }
  return peak;
}

Plot rateMap(const SheetInfo& info, const SheetRates& rates, double top_hz) {
  Heatmap heat{.quantity = activity::kFiringRate,
               .scale = {ColorMap::inferno, top_hz, true},
               .rows = static_cast<int>(info.rows),
               .columns = static_cast<int>(info.columns),
               .left = info.left,
               .column_width = info.width / info.columns,
               .absent = "no neurons"};
  for (size_t row = info.rows; row-- > 0;)
    std::ranges::copy(std::span(rates.hz).subspan(row * info.columns, info.columns),
                      std::back_inserter(heat.values));
  return {.x = {{"x"}, info.left, info.left + info.width},
          .y = {{"y"}, info.bottom, info.bottom + info.height},
          .heatmap = std::move(heat),
          .left_margin = 54};
}

CaptionedPlot profileOverTime(const History& history, size_t sheet, Profile profile, QPointF spot,
                              TimeRange range, double last_top) {
  const RunInfo& run = history.run();
  const SheetInfo& info = run.sheets[sheet];
  const Strips strips = stripsOf(info, profile, spot);
  CaptionedPlot figure{text(run.populations[info.population].name) + " over time",
                       profile == Profile::distance
                           ? QString("In rings about x = %1, y = %2.").arg(spot.x()).arg(spot.y())
                           : QString("Averaged over %1.").arg(profile == Profile::x ? 'y' : 'x'),
                       {.x = timeAxis(range),
                        .y = strips.axis,
                        .marks = commandMarks(history, range),
                        .mark_lanes = 1,
                        .left_margin = 54}};
  figure.explanation += " Click to look back.";

  Heatmap heat{.quantity = activity::kFiringRate,
               .rows = strips.count,
               .column_width = niceAbove(std::max(range.length() / kColumns, run.bin_ms))};
  heat.left = std::floor(range.from_ms / heat.column_width) * heat.column_width;
  const double end_ms = std::min(range.to_ms, history.kept().to_ms) - run.dt_ms / 2;
  heat.columns = std::max(0, static_cast<int>(std::ceil((end_ms - heat.left) / heat.column_width)));
  heat.values.resize(static_cast<size_t>(heat.rows) * heat.columns);
  const SheetCells cells = cellsOfSheet(run, sheet);
  const std::vector<double> known_ms = countSpikes(heat, history, cells, strips);

  std::vector<double> neurons(strips.count);
  for (size_t cell = 0; cell < cells.count; ++cell)
    neurons[strips.count - 1 - strips.of_cell[cell]] += run.sheet_neurons[cells.first + cell];
  for (int row = 0; row < heat.rows; ++row) {
    for (int column = 0; column < heat.columns; ++column) {
      const double neuron_ms = neurons[row] * known_ms[column];
      heat.at(row, column) = neuron_ms > 0 ? 1000 * heat.at(row, column) / neuron_ms : NAN;
    }
  }
  coverUnknown(figure.plot, heat, known_ms);
  figure.plot.heatmap = std::move(heat);
  colorBy(figure.plot, {ColorMap::inferno, last_top, true}, kPeakQuantile, kLeastTopHz);
  return figure;
}

}  // namespace spikehelm::ui::sheet

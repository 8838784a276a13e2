#include "ui/workspaces/communication/traffic_plots.h"

#include <QFontMetrics>
#include <cmath>

#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/exchange_wording.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

QStringList cellNames(const Matrix& matrix, uint32_t first, const MatrixPart& part) {
  QStringList names;
  for (uint32_t from = first; from < first + part.span; from += part.per_cell) {
    const uint32_t to = std::min(from + part.per_cell, first + part.span) - 1;
    names << (from == to ? matrix.names[from] : matrix.names[from] + "–" + matrix.names[to]);
  }
  if (matrix.of_areas) names << "none";
  return names;
}

// Row by row.
std::vector<Volume> cellVolumes(const Matrix& matrix, const MatrixPart& part, size_t side) {
  const auto cellOf = [&](uint32_t index, uint32_t first) -> std::optional<size_t> {
    if (index == matrix.names.size()) return side - 1;
    if (index < first || index - first >= part.span) return std::nullopt;
    return (index - first) / part.per_cell;
  };
  std::vector<Volume> cells(side * side);
  for (const Flow& flow : matrix.flows) {
    const auto row = cellOf(flow.from, part.row), column = cellOf(flow.to, part.column);
    if (row && column) cells[*row * side + *column] += flow.volume;
  }
  return cells;
}

void addStrip(Plot& plot, int row, int column, const Volume& volume, bool counts_needed) {
  double left = column + 0.1;
  for (const BytePart& part : partsOf(volume, counts_needed)) {
    if (!(part.bytes > 1e-9 * volume.bytes)) continue;
    const double right = left + 0.8 * std::min(1.0, part.bytes / volume.bytes);
    plot.bars.push_back({left, right, row + 0.8, row + 0.91, part.kind.color});
    left = right;
  }
}

// What has no area can dwarf all else. It then leaves the colour scale to the areas, and takes the colour of
// its kind instead: unneeded spikes are the stronger the more there are.
void setNoAreaApart(Plot& plot, const Heatmap& heat, Heatmap& scaled) {
  const int last = heat.rows - 1;
  double most = 0;
  for (int row = 0; row <= last; ++row) {
    if (row < last) most = std::max(most, heat.at(row, last));
    scaled.at(row, last) = NAN;
  }
  if (!(typicalPeak(scaled, 1) > 0)) {
    scaled = heat;
    return;
  }
  for (int row = 0; row <= last; ++row) {
    const double value = heat.at(row, last);
    if (!(value > 0)) continue;
    QColor color = row < last ? theme().warning : theme().muted;
    if (row < last) color = color.darker(qRound(100 / (0.45 + 0.55 * value / most)));
    plot.bars.push_back({1.0 * last, last + 1.0, 1.0 * row, row + 1.0, color.rgb(), formatValue(value)});
  }
}

// Thin rows get two columns of labels.
double marginFor(const QStringList& names) {
  const QFontMetrics metrics(font(Type::tick));
  int widest = 0;
  for (const QString& name : names) widest = std::max(widest, metrics.horizontalAdvance(name));
  return std::min(names.size() > 16 ? 2 * widest + 28 : widest + 26, 94);
}

}  // namespace

Plot matrixPlot(const Matrix& matrix, Measure measure, MatrixPart part, bool shows_parts,
                double previous_top) {
  const QStringList rows = cellNames(matrix, part.row, part);
  const int side = static_cast<int>(rows.size());
  const std::vector<Volume> cells = cellVolumes(matrix, part, side);
  Plot plot{.x = Axis::of(matrix.column_title, cellNames(matrix, part.column, part)),
            .y = Axis::of(matrix.row_title, rows),
            .left_margin = marginFor(rows)};
  Heatmap heat{
      .rows = side, .columns = side, .values = std::vector<double>(cells.size()), .prints_values = true};
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const Volume& volume = cells[row * side + column];
      // Cells without a message are blank, which shows an exchange's pattern. Empty messages make a zero.
      heat.at(row, column) = volume.messages > 0 || volume.bytes > 0 ? amountOf(volume, measure) : NAN;
      if (shows_parts && volume.bytes > 0) addStrip(plot, row, column, volume, matrix.counts_needed);
    }
  }
  plot.heatmap = heat;
  if (matrix.of_areas) setNoAreaApart(plot, heat, *plot.heatmap);
  colorBy(plot, quantityOf(measure), {ColorMap::ice, previous_top, matrix.of_areas}, 1);
  plot.heatmap->values = std::move(heat.values);
  if (shows_parts) {
    for (const BytePart& each : partsOf({}, matrix.counts_needed)) plot.key.push_back(each.kind);
  }
  return plot;
}

Plot bytesPlot(const History& history, TimeRange range, double columns, double previous_top) {
  const double width_ms =
      history.run().bin_ms * niceAbove(std::max(1.0, range.length() / columns / history.run().bin_ms));
  const double left_ms =
      std::floor(range.from_ms / width_ms) * width_ms;  // so that columns stay as the axis scrolls
  Plot plot{.x = {{"Model time", "ms"}, range.from_ms, range.to_ms},
            .y = {{"All ranks", "MB/s"}},
            .left_margin = 54,
            .right_margin = 22};
  const Frame* summed = nullptr;
  Volume of_frame;
  std::vector<double> heights;
  for (int column = 0; column < std::ceil((range.to_ms - left_ms) / width_ms); ++column) {
    const TimeRange time{left_ms + column * width_ms, left_ms + (column + 1) * width_ms};
    Volume volume;
    double model_ms = 0;
    bool counts_needed = true;
    for (const auto& [frame, share] : history.framesIn(time)) {
      if (std::exchange(summed, frame) != frame) of_frame = Volume::of(*frame);
      volume += of_frame * share;
      model_ms += share * (frame->end_ms - frame->begin_ms);
      counts_needed = counts_needed && Volume::countsNeeded(history.run(), frame->exchange);
    }
    if (model_ms < history.run().dt_ms / 2) continue;
    volume = volume * (1000 / model_ms);
    const QString detail =
        QString("%1 to %2: %3/s, %4\n%5")
            .arg(formatModelTime(time.from_ms), formatModelTime(time.to_ms), formatTraffic(volume.bytes),
                 trafficKinds(history, time), describeParts(volume, counts_needed));
    double height = 0;
    for (const BytePart& part : partsOf(volume, counts_needed)) {
      if (!(part.bytes > 0)) continue;
      const double bottom = std::exchange(height, height + part.bytes / 1e6);
      plot.bars.push_back({time.from_ms, time.to_ms, height, bottom, part.kind.color, {}, detail});
    }
    heights.push_back(height);
  }
  plot.y.high = steadyTop(previous_top, heights.empty() ? 0 : std::ranges::max(heights));
  return plot;
}

QString trafficKinds(const History& history, TimeRange range) {
  QStringList kinds;
  for (const FramePart& part : history.framesIn(range)) {
    if (const QString kind = trafficKind(part.frame->exchange); !kinds.contains(kind)) kinds << kind;
  }
  return kinds.size() > 1 ? "measured and logical" : kinds.value(0);
}

}  // namespace spikehelm::ui

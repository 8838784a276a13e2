#include "ui/workspaces/communication/traffic_plots.h"

#include <QFontMetrics>
#include <cmath>

#include "ui/plot/theme.h"
#include "ui/plot/time_plots.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

QStringList cellNames(const Matrix& matrix, uint32_t first, const MatrixPart& part) {
  QStringList names;
  for (uint32_t from = first; from < first + part.span; from += part.per_cell) {
    const uint32_t to = std::min(from + part.per_cell, first + part.span) - 1;
    // A block of ranks has a range for its name already.
    const QString low = matrix.of_areas ? matrix.names[from] : matrix.names[from].section(u'–', 0, 0);
    const QString high = matrix.of_areas ? matrix.names[to] : matrix.names[to].section(u'–', -1);
    names << (from == to ? matrix.names[from] : low + "–" + high);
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

void addStrip(Plot& plot, int row, int column, const Volume& volume) {
  double left = column + 0.1;
  for (const BytePart& part : partsOf(volume)) {
    if (!(part.bytes > 1e-9 * volume.bytes)) continue;
    const double right = left + 0.8 * std::min(1.0, part.bytes / volume.bytes);
    plot.bars.push_back({left, right, row + 0.8, row + 0.91, part.kind.color});
    left = right;
  }
}

// The last row and column, which belong to no area, can dwarf all other cells. So they are left out of the
// colour scale, and take the colour of their kind of bytes. More unneeded spikes give a brighter cell.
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
  Heatmap heat{.quantity = quantityOf(measure),
               .rows = side,
               .columns = side,
               .values = std::vector<double>(cells.size()),
               .prints_values = true};
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const Volume& volume = cells[row * side + column];
      // Cells without a message are blank, which shows an exchange's pattern. Empty messages make a zero.
      heat.at(row, column) = volume.messages > 0 || volume.bytes > 0 ? amountOf(volume, measure) : NAN;
      if (shows_parts && volume.bytes > 0) addStrip(plot, row, column, volume);
    }
  }
  plot.heatmap = heat;
  if (matrix.of_areas) setNoAreaApart(plot, heat, *plot.heatmap);
  colorBy(plot, {ColorMap::ice, previous_top, matrix.of_areas}, 1);
  plot.heatmap->values = std::move(heat.values);
  if (shows_parts) plot.key = kindsOfBytes();
  return plot;
}

Plot bytesPlot(const History& history, TimeRange range, double columns, double previous_top) {
  const TimeColumns times(history.series(kWallTime, range), range, columns);
  Plot plot{.x = timeAxis(history.run(), range),
            .y = {{"All ranks", "MB/s"}},
            .left_margin = 54,
            .right_margin = 22};
  std::vector<double> heights;
  for (int column = 0; column < times.count; ++column) {
    const TimeRange time = times[column];
    const std::optional<Volume> known = volumeOver(history, time);
    if (!known) continue;
    const bool is_program = history.run().is_program;
    const Volume volume = is_program ? known->asPayload() : *known;
    QString detail =
        QString("%1 to %2: %3/s")
            .arg(formatModelTime(time.from_ms), formatModelTime(time.to_ms), formatTraffic(volume.bytes));
    if (!is_program) detail += ", " + trafficKinds(history, time) + '\n' + describeParts(volume);
    double height = 0;
    for (const BytePart& part : partsOf(volume)) {
      if (!(part.bytes > 0)) continue;
      const double bottom = std::exchange(height, height + part.bytes / 1e6);
      plot.bars.push_back({time.from_ms, time.to_ms, height, bottom, part.kind.color, {}, detail});
    }
    heights.push_back(height);
  }
  plot.y.high = steadyTop(previous_top, heights.empty() ? 0 : std::ranges::max(heights));
  return plot;
}

}  // namespace spikehelm::ui

#include "ui/plot/plot.h"

#include <QImage>
#include <QLocale>
#include <QPainter>
#include <cmath>

#include "ui/plot/bars.h"
#include "ui/plot/cropping.h"
#include "ui/plot/heatmap_rows.h"
#include "ui/plot/marks.h"
#include "ui/plot/raster.h"
#include "ui/plot/theme.h"
#include "ui/store/wording.h"

namespace spikehelm::ui {
namespace {

constexpr double kLine = 14, kTick = 4;
constexpr double kRowForLabel = 11;  // the least distance between labels in one column
constexpr size_t kMostThickPoints = 400;
constexpr double kWidestCategory = 90;
constexpr size_t kMostPrintedCells = 400;  // more are slow to draw, and nobody reads them

QString exact(double value, int digits = 12) {
  return QLocale(QLocale::English).toString(value, 'g', digits);
}

double widthOf(const QPainter& painter, const QString& words) {
  return painter.fontMetrics().horizontalAdvance(words);
}

void drawFitted(QPainter& painter, const QRectF& box, int alignment, const QString& words) {
  painter.drawText(box, alignment | Qt::TextDontClip | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(words, Qt::ElideRight, qCeil(box.width())));
}

std::vector<double> ticksOf(const Axis& axis, int most) {
  if (!axis.ticks.empty()) return axis.ticks;
  return axis.logarithmic ? decadeTicks(axis.low, axis.high, most) : niceTicks(axis.low, axis.high, most);
}

// Draws an axis's title turned upright. If the title is too long for the axis, only the unit is drawn.
void drawUpright(QPainter& painter, double left, const QRectF& beside, const Quantity& quantity) {
  const double room = beside.height() + 20;
  const bool whole = quantity.unit.isEmpty() || widthOf(painter, quantity.title()) <= room;
  painter.save();
  painter.setPen(theme().muted);
  painter.translate(left, beside.center().y());
  painter.rotate(-90);
  drawFitted(painter, {-room / 2, 0, room, kLine}, Qt::AlignCenter, whole ? quantity.title() : quantity.unit);
  painter.restore();
}

void paintXAxis(QPainter& painter, const Mapping& map) {
  const Axis& axis = map.plot.x;
  const double bottom = map.area.bottom();
  const auto tick = [&](double value, const QString& label) {
    painter.setPen(theme().line);
    painter.drawLine(QLineF(map.x(value), bottom, map.x(value), bottom + kTick));
    painter.setPen(theme().text);
    if (axis.labelled)
      painter.drawText(QRectF(map.x(value) - 80, bottom + kTick, 160, kLine), Qt::AlignCenter, label);
  };
  if (axis.categories.isEmpty()) {
    const double room = widthOf(painter, exact(std::round(axis.high))) + 36;
    const int most = std::clamp(static_cast<int>(map.area.width() / room), 2, 12);
    for (const double value : ticksOf(axis, most)) tick(value, exact(value));
  } else {
    double widest = 0;
    for (const QString& name : axis.categories) widest = std::max(widest, widthOf(painter, name));
    widest = std::min(widest, kWidestCategory);
    const int stride = qCeil((widest + 6) * axis.categories.size() / map.area.width());
    for (int i = 0; i < axis.categories.size(); i += stride)
      tick(i + 0.5, painter.fontMetrics().elidedText(axis.categories[i], Qt::ElideRight, qCeil(widest) + 1));
  }
  if (!axis.labelled) return;
  painter.setPen(theme().muted);
  drawFitted(painter, {map.area.left(), bottom + kTick + kLine, map.area.width(), kLine}, Qt::AlignCenter,
             axis.quantity.title());
}

// Rows too thin for one column of labels get two, in turns; thinner rows still are labelled at intervals.
void paintRowLabels(QPainter& painter, const Mapping& map, double room) {
  const QStringList& names = map.plot.y.categories;
  const double row_height = map.area.height() / names.size();
  double widest = 0;
  for (const QString& name : names.mid(0, 256)) widest = std::max(widest, widthOf(painter, name));
  const bool staggered =
      row_height < kRowForLabel && 2 * row_height >= kRowForLabel && 2 * widest + 4 <= room;
  const int stride = staggered ? 1 : qCeil(kRowForLabel / row_height);
  for (int row = 0; row < names.size(); row += stride) {
    const double y = map.y(row + 0.5);
    const double right = map.area.left() - kTick - 2 - (staggered && row % 2 == 0 ? widest + 4 : 0);
    painter.setPen(theme().line);
    painter.drawLine(QLineF(right + 2, y, map.area.left(), y));
    painter.setPen(theme().text);
    drawFitted(painter, {right - room, y - kLine / 2, room, kLine}, Qt::AlignRight | Qt::AlignVCenter,
               names[row]);
  }
}

void paintYAxis(QPainter& painter, const Mapping& map, const QRectF& bounds) {
  const Axis& axis = map.plot.y;
  // A long title may overhang the x axis's labels, but not the top.
  drawUpright(painter, bounds.left(), map.area.translated(0, map.plot.x.labelled ? 4 : 0), axis.quantity);
  const double room = map.plot.left_margin - kLine - kTick - 4;
  if (!axis.categories.isEmpty()) return paintRowLabels(painter, map, room);
  for (const double value : ticksOf(axis, std::max(3, qFloor(map.area.height() / 16)))) {
    const double y = map.y(value);
    painter.setPen(theme().control);
    painter.drawLine(QLineF(map.area.left() - kTick, y, map.area.right(), y));
    painter.setPen(theme().text);
    drawFitted(painter, {map.area.left() - kTick - 2 - room, y - kLine / 2, room, kLine},
               Qt::AlignRight | Qt::AlignVCenter, exact(value));
  }
}

void paintCellValues(QPainter& painter, const Mapping& map, const Heatmap& heat) {
  const QSizeF cell(map.area.width() / heat.columns, map.area.height() / heat.rows);
  if (cell.height() < kLine || cell.width() < widthOf(painter, formatValue(heat.scale.top) + "00")) return;
  for (int row = 0; row < heat.rows; ++row) {
    for (int column = 0; column < heat.columns; ++column) {
      const QRectF box(QPointF(map.x(column), map.y(row)), cell);
      const double value = heat.at(row, column);
      painter.setPen(QPen(theme().panel, 2));
      painter.drawRect(box);
      if (std::isnan(value) && !heat.absent.isEmpty()) continue;
      painter.setPen(std::isnan(value)                      ? theme().line
                     : qGray(heat.scale.color(value)) > 120 ? Qt::black
                                                            : Qt::white);
      painter.drawText(box, Qt::AlignCenter, formatValue(value));
    }
  }
}

void hatchAbsentCells(QPainter& painter, const Mapping& map, const Heatmap& heat) {
  // A small cell in the panel's own colour would pass for one end of the scale. No scale has grey.
  const bool is_map = map.plot.y.categories.isEmpty();
  const QColor paper = is_map ? QColor(78, 84, 96) : theme().panel;
  const QColor ink = is_map ? QColor(150, 157, 170) : theme().muted;
  for (int row = 0; row < heat.rows; ++row) {
    for (int column = 0; column < heat.columns; ++column) {
      if (!std::isnan(heat.at(row, column))) continue;
      const double left = heat.left + column * heat.column_width;
      const double height = map.area.height() / heat.rows, top = map.area.top() + row * height;
      const QRectF box(QPointF(map.x(left), top), QPointF(map.x(left + heat.column_width), top + height));
      painter.fillRect(box, paper);
      painter.fillRect(box, QBrush(ink, Qt::BDiagPattern));
    }
  }
}

void paintHeatmap(QPainter& painter, const Mapping& map, const Heatmap& heat) {
  if (heat.values.empty()) return;
  QImage cells(heat.columns, heat.rows, QImage::Format_RGB32);
  const QRgb no_data = theme().well.rgb();
  for (int row = 0; row < heat.rows; ++row) {
    auto* pixels = reinterpret_cast<QRgb*>(cells.scanLine(row));
    for (int column = 0; column < heat.columns; ++column) {
      const double value = heat.at(row, column);
      pixels[column] = std::isnan(value) ? no_data : heat.scale.color(value);
    }
  }
  drawCroppedCells(painter, cells,
                   QRectF(QPointF(map.x(heat.left), map.area.top()),
                          QPointF(map.x(heat.left + heat.columns * heat.column_width), map.area.bottom())),
                   map.area);
  if (!heat.absent.isEmpty()) hatchAbsentCells(painter, map, heat);
  if (heat.prints_values && heat.values.size() <= kMostPrintedCells) paintCellValues(painter, map, heat);
}

void paintLine(QPainter& painter, const Mapping& map, const Line& line) {
  painter.setRenderHint(QPainter::Antialiasing);
  // Qt takes far longer over a thick line, and a dense trace reads better thin.
  painter.setPen(QPen(legible(line.color), line.points.size() > kMostThickPoints ? 0 : 1.8, line.stroke,
                      Qt::RoundCap, Qt::BevelJoin));
  QPolygonF piece;
  for (const QPointF& point : line.points) {
    if (std::isnan(point.y())) {
      drawCroppedPolyline(painter, std::exchange(piece, {}), map.area);
    } else {
      piece << QPointF(map.x(point.x()), map.y(point.y()));
    }
  }
  drawCroppedPolyline(painter, piece, map.area);
  if (!line.markers) return;
  painter.setPen(line.hollow ? QPen(legible(line.color), 1.2) : QPen(Qt::NoPen));
  painter.setBrush(line.hollow ? QBrush() : QBrush(legible(line.color)));
  for (const QPointF& point : line.points) {
    if (!std::isnan(point.y())) painter.drawEllipse(QPointF(map.x(point.x()), map.y(point.y())), 3.5, 3.5);
  }
  painter.setBrush(Qt::NoBrush);
}

void paintLineNames(QPainter& painter, const Mapping& map) {
  // Many names move closer together, and rise above the plot, to keep clear of the x axis's last label.
  const auto count = static_cast<double>(std::ranges::count(map.plot.lines, true, &Line::named));
  const double pitch = std::clamp<double>(map.area.height() / std::max(count, 1.0), kLine - 2, kLine);
  double top = std::min(map.area.center().y() - pitch * count / 2, map.area.bottom() - pitch * count);
  for (const Line& line : map.plot.lines) {
    if (!line.named) continue;
    painter.setPen(legible(line.color));
    drawFitted(painter, {map.area.right() + 8, top, map.plot.right_margin - 8, kLine}, Qt::AlignVCenter,
               line.name);
    top += pitch;
  }
}

// Beside the plot, so that they hide no data.
void paintRelatedRows(QPainter& painter, const Mapping& map) {
  for (const uint32_t row : map.plot.related_rows) {
    if (row >= map.plot.y.categories.size()) continue;
    const QPointF corner(map.area.right() + 6, map.y(row + 1.0));
    painter.fillRect(QRectF(QPointF(map.area.right() + 1, map.y(row)), corner), theme().accent);
  }
}

void paintFocus(QPainter& painter, const Mapping& map, const QPen& pen) {
  const Plot& plot = map.plot;
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setPen(pen);
  if (plot.selected_row && *plot.selected_row < plot.y.categories.size()) {
    painter.setBrush(Qt::NoBrush);
    const QRectF row(QPointF(map.area.left() + 1, map.y(*plot.selected_row)),
                     QPointF(map.area.right() - 1, map.y(*plot.selected_row + 1.0)));
    const double spread = row.height() < kRowForLabel ? 2 : 0;  // or the outline would cover a thin row
    painter.drawRect(row.adjusted(0, -spread, 0, spread));
  }
  if (plot.cursor && *plot.cursor >= plot.x.low && *plot.cursor <= plot.x.high) {
    painter.drawLine(QLineF(map.x(*plot.cursor), map.area.top(), map.x(*plot.cursor), map.area.bottom()));
  }
}

QString readCell(const Mapping& map, const Heatmap& heat, QPointF point) {
  const int row = qFloor((point.y() - map.area.top()) / map.area.height() * heat.rows);
  const int column = qFloor((map.xValue(point.x()) - heat.left) / heat.column_width);
  if (row < 0 || row >= heat.rows || column < 0 || column >= heat.columns) return {};
  const double value = heat.at(row, column);
  if (std::isnan(value) && heat.absent.isEmpty()) return {};
  const Axis& x = map.plot.x;
  const double from = heat.left + column * heat.column_width;
  QString place = x.categories.isEmpty()
                      ? exact(from) + " to " + exact(from + heat.column_width) + ' ' + x.quantity.unit
                      : x.quantity.name.toLower() + ' ' + x.categories[column];
  if (x.categories.isEmpty() && x.quantity.unit.isEmpty())
    place = x.quantity.name + ' ' + exact(from, 5) + " to " + exact(from + heat.column_width, 5);
  const Axis& y = map.plot.y;
  const QString row_name = y.categories.isEmpty()
                               ? exact(rowEdge(y, heat, row + 1), 5) + " to " +
                                     exact(rowEdge(y, heat, row), 5) + ' ' + y.quantity.unit
                               : y.categories[row];
  return QString("%1 %2, %3\n%4")
      .arg(y.quantity.name, row_name.trimmed(), place,
           std::isnan(value) ? heat.absent : exact(value, 6) + ' ' + heat.quantity.unit);
}

QString readLine(const Mapping& map, const Line& line, QPointF point) {
  const auto distance = [&](QPointF p) {
    return std::isnan(p.y()) ? 1e9 : std::abs(map.x(p.x()) - point.x());
  };
  const auto nearest = std::ranges::min_element(line.points, {}, distance);
  if (nearest == line.points.end() || distance(*nearest) > 20) return {};
  return QString("%1 %2 %3 at %4 %5")
      .arg(line.name, exact(nearest->y(), 4), map.plot.y.quantity.unit, exact(nearest->x()),
           map.plot.x.quantity.unit);
}

QString readData(const Mapping& map, QPointF point) {
  const Plot& plot = map.plot;
  if (plot.heatmap) return readCell(map, *plot.heatmap, point);
  if (!plot.raster.empty()) return readRaster(map, point);
  if (const auto bar = barAt(map, point)) return plot.bars[*bar].detail;
  QStringList values;
  for (const Line& line : plot.lines) values << readLine(map, line, point);
  values.removeAll(QString());
  return values.join('\n');
}

}  // namespace

QRectF dataArea(const Plot& plot, const QRectF& bounds) {
  const double above = plot.mark_lanes > 0 ? plot.mark_lanes * kLaneHeight + 1
                       : plot.key.empty()  ? kLine / 2
                                           : kKeyHeight;
  return bounds.adjusted(plot.left_margin, above, -plot.right_margin,
                         plot.x.labelled ? -kTick - 2 * kLine : -kLine / 2);
}

void paintPlot(QPainter& painter, const QRectF& bounds, const Plot& plot) {
  const Mapping map{plot, dataArea(plot, bounds)};
  painter.save();
  if (!plot.note.isEmpty()) {
    painter.setFont(font(Type::control));
    painter.setPen(theme().muted);
    painter.drawText(bounds, Qt::AlignCenter | Qt::TextWordWrap, plot.note);
  } else if (map.area.width() >= 1 && map.area.height() >= 1 && plot.x.high > plot.x.low &&
             plot.y.high > plot.y.low) {
    painter.setFont(font(Type::tick));
    painter.fillRect(map.area, theme().well);
    paintXAxis(painter, map);
    paintYAxis(painter, map, bounds);
    painter.save();
    painter.setClipRect(map.area.adjusted(0, -1, 0, 1));
    if (plot.heatmap) paintHeatmap(painter, map, *plot.heatmap);
    paintBars(painter, map);
    paintShades(painter, map);
    paintRaster(painter, map);
    for (const Line& line : plot.lines) paintLine(painter, map, line);
    paintFocus(painter, map, QPen(theme().window, 4));  // a rim, so that it shows on any colour
    paintFocus(painter, map, QPen(theme().accent, 2));
    painter.restore();
    if (plot.heatmap) {
      paintColorBar(painter, {map.area.topRight(), QSizeF(kColorBarWidth, map.area.height())},
                    plot.heatmap->scale, plot.heatmap->quantity);
    }
    paintRelatedRows(painter, map);
    paintLineNames(painter, map);
    paintKey(painter, map);
    paintMarks(painter, map, bounds);
  }
  painter.restore();
}

QString readOut(const Plot& plot, const QRectF& bounds, QPointF point) {
  const Mapping map{plot, dataArea(plot, bounds)};
  if (!plot.note.isEmpty() || !map.area.isValid()) return {};
  QStringList lines;
  if (map.area.contains(point)) lines << readData(map, point);
  lines << readMarks(map, point);
  lines.removeAll(QString());
  return lines.join('\n');
}

void paintColorBar(QPainter& painter, const QRectF& bounds, const ColorScale& scale,
                   const Quantity& quantity) {
  const QRectF bar(bounds.left() + 8, bounds.top(), 9, bounds.height());
  QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
  const std::span<const QRgb> stops = colorStops(scale.map);
  for (size_t i = 0; i < stops.size(); ++i) gradient.setColorAt(i / (stops.size() - 1.0), QColor(stops[i]));
  painter.fillRect(bar, gradient);
  painter.setFont(font(Type::tick));
  for (const double value : scale.ticks(std::max(0.08, (kLine + 2) / std::max(bar.height(), 1.0)))) {
    const double y = bar.bottom() - scale.level(value) * bar.height();
    painter.setPen(theme().muted);
    painter.drawLine(QLineF(bar.right(), y, bar.right() + 2, y));
    painter.setPen(theme().text);
    const QString label = std::abs(value) >= 1e6    ? formatValue(value / 1e6) + 'M'
                          : std::abs(value) >= 1000 ? formatValue(value / 1000) + 'k'
                                                    : formatValue(value);
    painter.drawText(QRectF(bar.right() + 5, y - kLine / 2, 60, kLine), Qt::AlignVCenter, label);
  }
  drawUpright(painter, bounds.right() - kLine, bar, quantity);
}

void paintReadOut(QPainter& painter, const QRectF& bounds, QPointF point, const QString& words) {
  if (words.isEmpty()) return;
  painter.setFont(font(Type::body));
  const QRectF room(0, 0, std::min(bounds.width() - 16, 520.0), bounds.height());
  QRectF box = painter.boundingRect(room, Qt::TextWordWrap, words).adjusted(-6, -4, 6, 4);
  const bool fits_right = point.x() + 14 + box.width() < bounds.right();
  box.moveLeft(fits_right ? point.x() + 14 : std::max(bounds.left(), point.x() - 10 - box.width()));
  box.moveTop(std::max(bounds.top(), std::min(point.y() + 10, bounds.bottom() - box.height() - 1)));
  painter.setPen(theme().muted);
  painter.setBrush(theme().window);
  painter.drawRect(box);
  painter.setPen(theme().text);
  painter.drawText(box.adjusted(6, 4, -5, -4), Qt::TextWordWrap, words);
}

}  // namespace spikehelm::ui

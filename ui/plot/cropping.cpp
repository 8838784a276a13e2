#include "ui/plot/cropping.h"

#include <QPaintEngine>
#include <QPainter>

namespace spikehelm::ui {
namespace {

// Qt takes hundreds of milliseconds to fill the outline of a wide, jagged line. Three hairlines look the
// same.
void drawQuickly(QPainter& painter, const QPolygonF& line) {
  constexpr qsizetype kFewPoints = 40;
  const QPen wide = painter.pen();
  if (line.size() <= kFewPoints || wide.isCosmetic() || wide.style() != Qt::SolidLine)
    return painter.drawPolyline(line);
  painter.setPen(QPen(wide.color(), 0));
  for (const QPointF shift : {QPointF(0, -0.25), QPointF(-0.22, 0.125), QPointF(0.22, 0.125)})
    painter.drawPolyline(line.translated(shift * wide.widthF()));
  painter.setPen(wide);
}

}  // namespace

bool paintsVectors(const QPainter& painter) { return painter.paintEngine()->type() != QPaintEngine::Raster; }

std::optional<QLineF> cropped(const QLineF& line, const QRectF& area) {
  double first = 0, last = 1;
  const auto within = [&](double start, double change, double low, double high) {
    if (change == 0) return start >= low && start <= high;
    const double at_low = (low - start) / change, at_high = (high - start) / change;
    first = std::max(first, std::min(at_low, at_high));
    last = std::min(last, std::max(at_low, at_high));
    return first <= last;
  };
  if (!within(line.x1(), line.dx(), area.left(), area.right()) ||
      !within(line.y1(), line.dy(), area.top(), area.bottom()))
    return std::nullopt;
  return QLineF(line.pointAt(first), line.pointAt(last));
}

void drawCroppedPolyline(QPainter& painter, const QPolygonF& line, const QRectF& area) {
  if (!paintsVectors(painter)) return drawQuickly(painter, line);
  QPolygonF piece;
  for (qsizetype i = 1; i < line.size(); ++i) {
    const std::optional<QLineF> inside = cropped({line[i - 1], line[i]}, area);
    if (!inside) continue;
    if (!piece.isEmpty() && piece.last() != inside->p1()) painter.drawPolyline(std::exchange(piece, {}));
    if (piece.isEmpty()) piece << inside->p1();
    piece << inside->p2();
  }
  if (!piece.isEmpty()) painter.drawPolyline(piece);
}

void drawCroppedCells(QPainter& painter, const QImage& cells, const QRectF& place, const QRectF& area) {
  if (!paintsVectors(painter)) return painter.drawImage(place, cells);
  constexpr int kFineness = 3;  // 288 dots an inch
  const QRectF shown = place & area;
  QImage fine((shown.size() * kFineness).toSize(), QImage::Format_RGB32);
  if (fine.isNull()) return;
  fine.fill(cells.pixel(0, 0));
  QPainter(&fine).drawImage(QRectF((place.topLeft() - shown.topLeft()) * kFineness, place.size() * kFineness),
                            cells);
  painter.drawImage(shown, fine);
}

}  // namespace spikehelm::ui

#include "ui/window/icons.h"

#include <QPainter>
#include <QPainterPath>

#include "ui/theme.h"

namespace spikehelm::ui {
namespace {

// On a grid of 16 by 16.
QPainterPath outline(Glyph glyph) {
  QPainterPath path;
  switch (glyph) {
    case Glyph::pause:
      path.addRect(3, 2, 4, 12);
      path.addRect(9, 2, 4, 12);
      break;
    case Glyph::resume:
      path.addPolygon(QPolygonF({{3, 2}, {14, 8}, {3, 14}}));
      break;
    case Glyph::step:
      path.addPolygon(QPolygonF({{2, 2}, {11, 8}, {2, 14}}));
      path.addRect(11, 2, 3, 12);
      break;
    case Glyph::stop:
      path.addRect(3, 3, 10, 10);
      break;
    case Glyph::stimulate:
      path.addPolygon(QPolygonF({{10, 0}, {2, 9.5}, {7, 9.5}, {6, 16}, {14, 6.5}, {9, 6.5}}));
      break;
    case Glyph::rebalance:
      for (const int top : {2, 7, 12}) path.addRect(1, top, 14, 3);
      break;
  }
  return path;
}

QPixmap painted(Glyph glyph, const QColor& color) {
  constexpr int kScale = 4;
  QPixmap pixmap(16 * kScale, 16 * kScale);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.scale(kScale, kScale);
  painter.fillPath(outline(glyph), color);
  return pixmap;
}

}  // namespace

QIcon icon(Glyph glyph) {
  QColor color = theme().text;
  if (glyph == Glyph::stimulate) color = theme().warning;
  if (glyph == Glyph::rebalance) color = theme().good;
  if (glyph == Glyph::stop) color = theme().problem;
  QIcon result(painted(glyph, color));
  result.addPixmap(painted(glyph, theme().line), QIcon::Disabled);
  return result;
}

}  // namespace spikehelm::ui

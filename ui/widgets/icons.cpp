#include "ui/widgets/icons.h"

#include <QPainter>
#include <QPainterPath>

#include <QIconEngine>
#include <functional>
#include "ui/plot/theme.h"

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

QColor colorOf(Glyph glyph) {
  if (glyph == Glyph::stimulate) return theme().warning;
  if (glyph == Glyph::rebalance) return theme().good;
  return glyph == Glyph::stop ? theme().problem : theme().text;
}

// Paints when it is asked, so that it is sharp at any scale and in the colours of the moment.
class PaintedIcon : public QIconEngine {
 public:
  using Paint = std::function<void(QPainter&, QIcon::Mode)>;  // on a grid of 16 by 16

  explicit PaintedIcon(Paint paint) : paint_(std::move(paint)) {}

  QIconEngine* clone() const override { return new PaintedIcon(paint_); }

  void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State /*state*/) override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->translate(box.topLeft());
    painter->scale(box.width() / 16.0, box.height() / 16.0);
    paint_(*painter, mode);
    painter->restore();
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap result(size);
    result.fill(Qt::transparent);
    QPainter painter(&result);
    paint(&painter, result.rect(), mode, state);
    return result;
  }

 private:
  Paint paint_;
};

// A ship's wheel around an action potential.
void paintEmblem(QPainter& painter, QIcon::Mode /*mode*/) {
  const QColor night(0x14213a), wheel(0x56b4e9), spike(0xffc845);
  painter.setPen(Qt::NoPen);
  painter.setBrush(night);
  painter.drawRoundedRect(QRectF(0, 0, 16, 16), 3.2, 3.2);
  painter.translate(8, 8);
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(wheel, 1.1, Qt::SolidLine, Qt::RoundCap));
  painter.drawEllipse(QPointF(), 5, 5);
  for (int handle = 0; handle < 8; ++handle) {
    painter.drawLine(QLineF(5.2, 0, 6.8, 0));
    painter.rotate(45);
  }
  painter.setPen(QPen(spike, 1, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.drawPolyline(
      QPolygonF({{-3.4, 1.2}, {-1.3, 1.0}, {-0.2, -3.2}, {0.9, 2.8}, {1.9, 1.3}, {3.4, 1.2}}));
}

}  // namespace

QIcon icon(Glyph glyph) {
  return QIcon(new PaintedIcon([glyph](QPainter& painter, QIcon::Mode mode) {
    painter.fillPath(outline(glyph), mode == QIcon::Disabled ? theme().line : colorOf(glyph));
  }));
}

QIcon applicationIcon() {
  const QIcon painted(new PaintedIcon(paintEmblem));
  QIcon result;
  for (const int side : {16, 32, 48, 64, 128}) result.addPixmap(painted.pixmap(side));
  return result;
}

}  // namespace spikehelm::ui

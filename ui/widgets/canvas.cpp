#include "ui/widgets/canvas.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>

#include "ui/plot/plot.h"
#include "ui/widgets/controls.h"

namespace spikehelm::ui {

Canvas::Canvas(const QString& name) {
  nameWidget(this, name);
  setMouseTracking(true);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Canvas::setMagnification(double factor) {
  magnification_ = factor;
  update();
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().panel);
  painter.scale(magnification_, magnification_);
  paint(painter);
  if (mouse_) paintReadOut(painter, bounds(), *mouse_, describeAt(*mouse_));
}

void Canvas::mousePressEvent(QMouseEvent* event) {
  mouse_ = pressed_at_ = event->position() / magnification_;
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
  mouse_ = event->position() / magnification_;
  update();
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
  const QPointF point = event->position() / magnification_;
  const bool dragged = (point - pressed_at_).manhattanLength() >= QApplication::startDragDistance();
  if (event->button() == Qt::LeftButton && !dragged) clickAt(point);
}

void Canvas::leaveEvent(QEvent* /*event*/) {
  mouse_.reset();
  update();
}

}  // namespace spikehelm::ui

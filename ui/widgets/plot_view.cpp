#include "ui/widgets/plot_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/plot/bars.h"
#include "ui/plot/theme.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {

PlotView::PlotView(const QString& name) {
  setObjectName(name);
  setAccessibleName(name);
  setMouseTracking(true);
  setCursor(Qt::CrossCursor);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  offerTable(this, [this] { return tableOf(plot_); });
}

void PlotView::setPlot(Plot plot) {
  plot_ = std::move(plot);
  update();
}

void PlotView::setMagnification(double factor) {
  magnification_ = factor;
  update();
}

void PlotView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().panel);
  painter.scale(magnification_, magnification_);
  const QRectF bounds(QPointF(), QSizeF(size()) / magnification_);
  paintPlot(painter, bounds, plot_);
  if (!mouse_) return;
  const QPointF point = *mouse_ / magnification_;
  const Mapping map{plot_, dataArea(plot_, bounds)};
  if (const auto bar = barAt(map, point)) paintLinkedBars(painter, map, *bar);
  paintReadOut(painter, bounds, point, readOut(plot_, bounds, point));
}

void PlotView::mouseMoveEvent(QMouseEvent* event) {
  mouse_ = event->position();
  update();
}

void PlotView::leaveEvent(QEvent* /*event*/) {
  mouse_.reset();
  update();
}

}  // namespace spikehelm::ui

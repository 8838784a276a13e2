#include "ui/plot/plot_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/plot/bars.h"
#include "ui/theme.h"

namespace spikehelm::ui {

PlotView::PlotView(const QString& name) {
  setObjectName(name);
  setAccessibleName(name);
  setMouseTracking(true);
  setCursor(Qt::CrossCursor);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void PlotView::setPlot(Plot plot) {
  plot_ = std::move(plot);
  update();
}

void PlotView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().panel);
  paintPlot(painter, rect(), plot_);
  if (!mouse_) return;
  const Mapping map{plot_, dataArea(plot_, rect())};
  if (const auto bar = barAt(map, *mouse_)) paintLinkedBars(painter, map, *bar);
  paintReadOut(painter, rect(), *mouse_, readOut(plot_, rect(), *mouse_));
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

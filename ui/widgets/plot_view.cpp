#include "ui/widgets/plot_view.h"

#include "ui/plot/bars.h"
#include "ui/widgets/figure.h"

namespace spikehelm::ui {

PlotView::PlotView(const QString& name) : Canvas(name) {
  setCursor(Qt::CrossCursor);
  offerTable(this, [this] { return tableOf(plot_); });
}

void PlotView::setPlot(Plot plot) {
  plot_ = std::move(plot);
  update();
}

void PlotView::paint(QPainter& painter) {
  paintPlot(painter, bounds(), plot_);
  if (const auto bar = mouse() ? barAt(mapping(), *mouse()) : std::nullopt)
    paintLinkedBars(painter, mapping(), *bar);
}

}  // namespace spikehelm::ui

#pragma once

#include "ui/plot/mapping.h"
#include "ui/widgets/canvas.h"

namespace spikehelm::ui {

// Shows a Plot, and offers its data for saving.
class PlotView : public Canvas {
 public:
  explicit PlotView(const QString& name);

  virtual void setPlot(Plot plot);
  const Plot& plot() const { return plot_; }
  double scaleTop() const { return plot_.heatmap ? plot_.heatmap->scale.top : 0; }  // for the next colorBy()

 protected:
  Mapping mapping() const { return {plot_, dataArea(plot_, bounds())}; }

  void paint(QPainter& painter) override;
  QString describeAt(QPointF point) const override { return readOut(plot_, bounds(), point); }

 private:
  Plot plot_;
};

}  // namespace spikehelm::ui

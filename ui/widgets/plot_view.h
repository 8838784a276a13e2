#pragma once

#include <QWidget>

#include "ui/plot/plot.h"

namespace spikehelm::ui {

// Shows a Plot, and the values under the mouse.
class PlotView : public QWidget {
 public:
  explicit PlotView(const QString& name);

  virtual void setPlot(Plot plot);
  const Plot& plot() const { return plot_; }
  void setMagnification(double factor);  // of text and lines

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  Plot plot_;
  std::optional<QPointF> mouse_;
  double magnification_ = 1;
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/plot/plot.h"

namespace spikehelm::ui {

// Between the axes' values and pixels.
struct Mapping {
  const Plot& plot;
  QRectF area;

  double x(double value) const {
    return area.left() + (value - plot.x.low) / (plot.x.high - plot.x.low) * area.width();
  }
  double y(double value) const {
    const double offset = (value - plot.y.low) / (plot.y.high - plot.y.low) * area.height();
    return plot.y.categories.isEmpty() ? area.bottom() - offset : area.top() + offset;
  }
  double xValue(double pixel) const {
    return plot.x.low + (pixel - area.left()) / area.width() * (plot.x.high - plot.x.low);
  }
  bool shows(const Mark& mark) const { return mark.x >= plot.x.low && mark.x <= plot.x.high; }
};

}  // namespace spikehelm::ui

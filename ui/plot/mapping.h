#pragma once

#include <cmath>

#include "ui/plot/plot.h"

namespace spikehelm::ui {

// Between the axes' values and pixels.
struct Mapping {
  const Plot& plot;
  QRectF area;

  double x(double value) const { return area.left() + share(plot.x, value) * area.width(); }
  double y(double value) const {
    const double offset = share(plot.y, value) * area.height();
    return plot.y.categories.isEmpty() ? area.bottom() - offset : area.top() + offset;
  }
  double xValue(double pixel) const {
    const double part = (pixel - area.left()) / area.width();
    return plot.x.logarithmic ? plot.x.low * std::pow(plot.x.high / plot.x.low, part)
                              : plot.x.low + part * (plot.x.high - plot.x.low);
  }
  std::optional<uint32_t> rowAt(double pixel) const {
    return categoryAt(plot.y, (pixel - area.top()) / area.height());
  }
  std::optional<uint32_t> columnAt(double pixel) const {
    return categoryAt(plot.x, (pixel - area.left()) / area.width());
  }

  static std::optional<uint32_t> categoryAt(const Axis& axis, double part) {
    const double place = part * axis.categories.size();
    return place >= 0 && place < axis.categories.size() ? std::optional<uint32_t>(place) : std::nullopt;
  }

  bool shows(const Mark& mark) const {
    return mark.until.value_or(mark.x) >= plot.x.low && mark.x <= plot.x.high;
  }

  // On a logarithmic axis, 0 and less lie a decade below its low end.
  static double share(const Axis& axis, double value) {
    if (!axis.logarithmic) return (value - axis.low) / (axis.high - axis.low);
    return std::log(value > 0 ? value / axis.low : 0.1) / std::log(axis.high / axis.low);
  }
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/plot/plot.h"

namespace spikehelm::ui {

// The value at the top of a heatmap's row, on an axis of numbers.
inline double rowEdge(const Axis& y, const Heatmap& heat, int row) {
  return (y.high * (heat.rows - row) + y.low * row) / heat.rows;
}

}  // namespace spikehelm::ui

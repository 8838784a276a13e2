// The figures of the Communication workspace. Each takes the top of its last scale, which it keeps if it can.
#pragma once

#include "ui/store/rank_traffic.h"
#include "ui/workspaces/communication/measures.h"

namespace spikehelm::ui {

struct Matrix {
  QString row_title, column_title;
  QStringList names;
  std::vector<Flow> flows;
  bool of_areas = false;  // then a last row and column stand for no area
};

// The square part of a matrix that is on show.
struct MatrixPart {
  uint32_t row = 0, column = 0, span = 0;
  uint32_t per_cell = 1;  // neighbours summed, each way

  uint32_t cells() const { return (span + per_cell - 1) / per_cell; }
};

// With `shows_parts`, a strip in each cell tells its kinds of bytes apart.
Plot matrixPlot(const Matrix& matrix, Measure measure, MatrixPart part, bool shows_parts,
                double previous_top);

// All ranks' bytes over time, stacked by kind.
Plot bytesPlot(const History& history, TimeRange range, double columns, double previous_top);

}  // namespace spikehelm::ui

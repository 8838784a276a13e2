#pragma once

#include <functional>

#include "ui/widgets/canvas.h"
#include "ui/workspaces/experiment/connectivity.h"

namespace spikehelm::ui::experiment {

// Shows the connections from each column to each row. A press selects a cell, a row by its name, a column by
// its name, or all of them by the corner. A drag up or down then changes their factor.
class MatrixView : public Canvas {
 public:
  explicit MatrixView(const Groups& groups);

  void setMatrix(Connectivity matrix);
  void setSelection(Selection selection);
  const Connectivity& matrix() const { return matrix_; }
  bool isDragging() const { return drag_ && drag_->factor; }

  // The place of a cell. A row or column of -1 gives that of the names.
  QRectF boxAt(int row, int column) const;

  std::function<void(Selection)> on_select;
  std::function<std::optional<double>()> draggable_factor;  // the selection's; empty if it cannot be changed
  std::function<void(double factor, bool dragging)> on_drag;

 private:
  struct Place {
    int row = -1, column = -1;
  };

  struct Drag {
    double from_y = 0, from_factor = 1;
    std::optional<double> factor;  // empty until the mouse has moved far enough
  };

  QRectF cellsArea() const;
  std::optional<Place> placeAt(QPointF point) const;
  Selection selectionAt(Place place) const;

  void paint(QPainter& painter) override;
  void paintCells(QPainter& painter) const;
  void paintNames(QPainter& painter) const;
  void paintSelection(QPainter& painter) const;
  QString describeAt(QPointF point) const override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

  const Groups& groups_;
  Connectivity matrix_;
  Selection selection_;
  double top_ = 1;                           // of the colour scale
  double row_names_ = 0, column_names_ = 0;  // the widths of the widest
  std::optional<Drag> drag_;
};

}  // namespace spikehelm::ui::experiment

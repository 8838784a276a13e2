#pragma once

#include <functional>

#include "ui/widgets/plot_view.h"
#include "ui/workspaces/communication/traffic_plots.h"

class QPushButton;

namespace spikehelm::ui {

// Shows a Matrix of any size. Neighbours are summed where cells would be too small. The wheel zooms; a click
// opens a summed cell, or else picks its row.
class MatrixView : public PlotView {
 public:
  MatrixView(const QString& name, std::function<void(uint32_t row)> pick);

  void setMatrix(Matrix matrix, Measure measure, std::optional<uint32_t> selected_row);
  void setNote(const QString& note);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void clickAt(QPointF point) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  std::optional<QPointF> placeAt(QPointF point) const;  // in columns and rows of the whole matrix
  void zoom(QPointF fixed, uint32_t span);
  void replot();

  std::function<void(uint32_t)> pick_;
  QPushButton* show_all_;
  Matrix matrix_;
  Measure measure_ = Measure::bytes;
  std::optional<uint32_t> selected_row_;
  MatrixPart part_;
  uint32_t size_ = 0;  // of the matrix that part_ is meant for
  int turned_ = 0;     // of the wheel, since the last zoom
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/plot/plot_view.h"
#include "ui/store/focus.h"

namespace spikehelm::ui {

class Session;

// A plot over model time that shows and moves the session's focus. A click sets the cursor and selects a
// row; a drag or the wheel zooms.
class TimePlotView : public PlotView {
 public:
  using Selection = std::optional<uint32_t> Focus::*;

  TimePlotView(const QString& name, Session& session);

  void setRows(Selection rows) { rows_ = rows; }  // what the rows are, as in &Focus::rank; null for neither
  void setPlot(Plot plot) override;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  struct Drag {
    QPointF from, to;
    TimeRange axis;  // as it was at the press: a live plot scrolls on
  };

  QRectF area() const { return dataArea(plot(), rect()); }
  TimeRange axis() const { return {plot().x.low, plot().x.high}; }
  double timeAt(double x, TimeRange range) const;
  std::optional<uint32_t> rowAt(double y) const;
  void pick(const Drag& click);
  void zoomTo(TimeRange range);

  Session& session_;
  Selection rows_ = nullptr;
  std::optional<Drag> drag_;
};

}  // namespace spikehelm::ui

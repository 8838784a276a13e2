#pragma once

#include <functional>

#include "ui/store/rank_rows.h"
#include "ui/store/session.h"
#include "ui/widgets/plot_view.h"

namespace spikehelm::ui {

// A plot over model time that shows and moves the session's focus. A click sets the cursor and selects a
// row; a drag or the wheel zooms; a right click offers a branch.
class TimePlotView : public PlotView {
 public:
  using Selection = std::optional<uint32_t> Focus::*;

  TimePlotView(const QString& name, Session& session);

  void setRows(Selection rows) { rows_ = rows; }  // what the rows are, as in &Focus::rank; null for neither
  void setPlot(Plot plot) override;
  void setExtent(TimeRange extent) { extent_ = extent; }  // of its data, if not that of the present line

  // Where a row stands for several ranks, `choose` says which one a click on that time selects.
  using ChooseInRow = std::function<uint32_t(const std::vector<uint32_t>& ranks, TimeRange time)>;
  void groupRows(RankRows rows, ChooseInRow choose);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  struct Drag {
    QPointF from, to;
    TimeRange axis;  // as it was at the press: a live plot scrolls on
  };

  QRectF area() const { return dataArea(plot(), rect()); }
  bool hasAxis() const { return session_.latest() != nullptr && area().isValid() && plot().note.isEmpty(); }
  TimeRange axis() const { return {plot().x.low, plot().x.high}; }
  TimeRange extent() const { return extent_.value_or(session_.history()->kept()); }
  double timeAt(double x, TimeRange range) const;
  std::optional<uint32_t> chosenBy(const Drag& click) const;
  void pick(const Drag& click);
  void zoomTo(TimeRange range);

  Session& session_;
  Selection rows_ = nullptr;
  std::optional<RankRows> groups_;
  ChooseInRow choose_;
  std::optional<Drag> drag_;
  std::optional<TimeRange> extent_;
};

}  // namespace spikehelm::ui

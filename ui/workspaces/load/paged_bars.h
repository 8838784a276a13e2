#pragma once

#include <functional>

#include "ui/widgets/plot_view.h"

class QScrollBar;

namespace spikehelm::ui {

// The rows of a longer list that are on show.
struct Page {
  uint32_t first = 0, count = 0;

  bool has(uint32_t row) const { return row >= first && row - first < count; }
  QStringList numbers() const;
};

// A plot of bars with more rows than may fit. It asks for one page of them at a time, and has a scroll bar
// for the rest.
class PagedBars : public PlotView {
 public:
  using MakePlot = std::function<Plot(Page)>;
  using Click = std::function<void(uint32_t row, const Bar* bar)>;  // the bar is null beside the bars

  PagedBars(const QString& name, double least_row_height, Click on_click);

  // Scrolls to the row of interest whenever that changes, and outlines the selected one.
  void setRows(uint32_t rows, uint32_t of_interest, std::optional<uint32_t> selected, MakePlot make);
  void setNote(const QString& note);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void clickAt(QPointF point) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  void showPage();

  double least_row_height_;
  Click on_click_;
  QScrollBar* scroll_;
  MakePlot make_;
  uint32_t rows_ = 0;
  std::optional<uint32_t> of_interest_, selected_;
  bool seeks_interest_ = false;
};

}  // namespace spikehelm::ui

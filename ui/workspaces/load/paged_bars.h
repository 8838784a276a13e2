#pragma once

#include <functional>

#include "ui/widgets/plot_view.h"

class QScrollBar;

namespace spikehelm::ui {

// The rows of a longer list that are on show.
struct Page {
  std::vector<uint32_t> items;  // by row

  uint32_t count() const { return items.size(); }
  std::optional<uint32_t> rowOf(uint32_t item) const;
  QStringList numbers() const;
};

// A plot of bars with more rows than may fit. It asks for one page of them at a time, and has a scroll bar
// for the rest.
class PagedBars : public PlotView {
 public:
  using MakePlot = std::function<Plot(const Page&)>;
  using Click = std::function<void(uint32_t item, const Bar* bar)>;  // the bar is null beside the bars

  PagedBars(const QString& name, double least_row_height, Click on_click);

  // Scrolls to the item of interest whenever that changes, and outlines the selected one. Items in ascending
  // order get rows that are too thin for a label each, if they all fit then.
  void setRows(std::vector<uint32_t> items, uint32_t of_interest, std::optional<uint32_t> selected,
               MakePlot make);
  void setNote(const QString& note);
  void setNeedsLabels(bool needs) { needs_labels_ = needs; }  // then no row is ever thin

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
  std::vector<uint32_t> items_;
  std::optional<uint32_t> of_interest_, selected_;
  bool seeks_interest_ = false, needs_labels_ = false;
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/plot/table.h"
#include "ui/store/lines.h"
#include "ui/widgets/plot_view.h"

namespace spikehelm::ui::experiment {

// The lines of a run on a time axis, each from where it left an earlier one and with what was done in it. A
// click chooses one for comparison.
class BranchTree : public PlotView {
 public:
  explicit BranchTree(Session& session);

  void refresh();
  bool scrolls() const { return rows_.size() < line_count_; }

 private:
  struct Row {
    LineId line = kPresentLine;
    TimeRange time;
    std::optional<size_t> parent;  // its place among all lines
    std::optional<std::vector<Outcome>> changes;
  };

  std::vector<Row> rowsOf(size_t first, size_t count) const;
  Table table() const;
  const Row* rowAt(QPointF point) const;
  void paintRow(QPainter& painter, size_t place) const;

  void paint(QPainter& painter) override;
  QString describeAt(QPointF point) const override;
  void clickAt(QPointF point) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

  Session& session_;
  std::vector<Row> rows_;  // those on show
  size_t line_count_ = 0, first_ = 0, scrolled_back_ = 0;
};

}  // namespace spikehelm::ui::experiment

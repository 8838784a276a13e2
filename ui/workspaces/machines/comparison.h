// The seven topologies side by side: a plain value, its painting, and its widget.
#pragma once

#include <QWidget>
#include <functional>
#include <optional>

#include "engine/teaching/machine/figures.h"
#include "engine/teaching/machine/flow.h"

namespace spikehelm::ui {

struct ComparisonRow {
  bool exists = true;
  size_t links = 0;
  std::optional<GraphFigures> figures;  // these two are empty until they are worked out
  std::optional<FlowTotals> totals;
};

struct Comparison {
  std::array<ComparisonRow, kTopologies.size()> rows;
  Topology selected = Topology::ring;

  ComparisonRow& row(Topology topology) { return rows.at(static_cast<size_t>(topology)); }
};

QString topologyLabel(Topology topology);       // "Fat tree"
QString formatBisection(const Bisection& cut);  // "16" if it is proven, or else "15 to 18"

void paintComparison(QPainter& painter, const QRectF& bounds, const Comparison& comparison);

class ComparisonView : public QWidget {
 public:
  explicit ComparisonView(std::function<void(Topology)> clicked);

  void setComparison(Comparison comparison);
  const Comparison& comparison() const { return comparison_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  std::function<void(Topology)> clicked_;
  Comparison comparison_;
};

}  // namespace spikehelm::ui

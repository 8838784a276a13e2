// The seven topologies side by side: a plain value, its painting, and its widget.
#pragma once

#include <functional>
#include <optional>

#include "engine/teaching/machine/figures.h"
#include "engine/teaching/machine/flow.h"
#include "ui/widgets/canvas.h"

namespace spikehelm::ui {

struct TopologyRow {
  bool exists = true;
  size_t links = 0;
  std::optional<GraphFigures> figures;  // these two are empty until they are worked out
  std::optional<FlowTotals> totals;
};

struct TopologyComparison {
  std::array<TopologyRow, kTopologies.size()> rows;
  Topology selected = Topology::ring;

  TopologyRow& row(Topology topology) { return rows.at(static_cast<size_t>(topology)); }
};

QString topologyLabel(Topology topology);       // "Fat tree"
QString formatBisection(const Bisection& cut);  // "16" if it is proven, or else "15 to 18"

class TopologyComparisonView : public Canvas {
 public:
  explicit TopologyComparisonView(std::function<void(Topology)> clicked);

  void setComparison(TopologyComparison comparison);
  const TopologyComparison& comparison() const { return comparison_; }

 protected:
  void paint(QPainter& painter) override;
  void clickAt(QPointF point) override;

 private:
  std::function<void(Topology)> clicked_;
  TopologyComparison comparison_;
};

}  // namespace spikehelm::ui

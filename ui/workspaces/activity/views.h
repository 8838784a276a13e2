// Plots in which areas and neurons can be picked.
#pragma once

#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/activity/stimulator.h"

namespace spikehelm::ui::activity {

// Each row stands for an area or a population. A click selects its area, and its context menu stimulates it.
class RowView : public PlotView {
 public:
  // The column is empty on a row's label, and if the x axis has no categories.
  using TargetOf = std::function<std::optional<Target>(size_t row, std::optional<size_t> column)>;

  RowView(const QString& name, Session& session, Stimulator& stimulator, TargetOf target_of);

  void setPlot(Plot plot) override;

 protected:
  void clickAt(QPointF point) override;

 private:
  std::optional<Target> targetAt(QPointF point) const;

  Session& session_;
  TargetOf target_of_;
};

// While the engine can be steered, a click probes a row's neuron or lets it go; with Shift it sets the
// cursor.
class RasterView : public TimePlotView {
 public:
  RasterView(Session& session, Stimulator& stimulator);

  void setPopulations(std::vector<uint32_t> by_band) { populations_ = std::move(by_band); }

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  Session& session_;
  std::vector<uint32_t> populations_;
  QPointF pressed_at_;
  std::optional<ProbedNeuron> pressed_on_;  // found at the press, as a live plot scrolls on
};

}  // namespace spikehelm::ui::activity

// The raster and the probed variables, with the controls that probe neurons.
#pragma once

#include "ui/plot/activity/layers.h"
#include "ui/widgets/plot_panel.h"
#include "ui/widgets/time_plot_view.h"

class QComboBox;

namespace spikehelm::ui {

// While the engine can be steered, a click probes a row's neuron or lets it go; with Shift it sets the
// cursor.
class RasterView : public TimePlotView {
 public:
  // `variable` lists what a click can probe.
  RasterView(const QString& name, Session& session, const QComboBox& variable);

  std::optional<uint32_t> populationAt(QPointF point) const;  // also on a row's label

 private:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

  Session& session_;
  const QComboBox& variable_;
  QPointF pressed_at_;
  std::optional<ProbedNeuron> pressed_on_;  // found at the press, as a live plot scrolls on
};

struct NeuronPanels {
  NeuronPanels(Session& shown, const QString& raster_name, const QString& potentials_name);

  // Over the time on show, with hints on probing while the engine can be steered.
  CaptionedPlot rasterFigure(const activity::Scope& scope) const;
  std::vector<CaptionedPlot> probeFigures() const;  // one for each unit

  CaptionedPlot chosenProbeFigure() const;  // where there is room for one unit only
  void showAllProbes();                     // one below the other

  Session& session;
  QComboBox* variable;
  RasterView* raster_view;
  PlotPanel raster, potentials;
  std::vector<PlotView*> further_views;  // for the units after the first
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/widgets/panel.h"
#include "ui/widgets/time_plot_view.h"

namespace spikehelm::ui {
class CortexView;
}

namespace spikehelm::ui::overview {

// The rates of all areas: now as balls, and over time as a heatmap.
class AreaPanels {
 public:
  explicit AreaPanels(Session& session);

  void showRun();
  void refresh();

  Panel *const cortex_panel = new Panel, *const rates_panel = new Panel;

 private:
  Session& session_;
  CortexView* cortex_;
  TimePlotView* rates_;
  QString cortex_explanation_;
};

}  // namespace spikehelm::ui::overview

#pragma once

#include "ui/widgets/plot_panel.h"
#include "ui/widgets/time_plot_view.h"

namespace spikehelm::ui::overview {

// The spikes and rates of all populations, or, beside the AreaPanels, of those of the selected area.
class PopulationPanels {
 public:
  PopulationPanels(Session& session, bool beside_areas);

  void refresh();

  const PlotPanel raster, rates;

 private:
  Session& session_;
  bool beside_areas_;
};

}  // namespace spikehelm::ui::overview

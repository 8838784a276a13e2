#include "ui/workspaces/overview/population_panels.h"

#include "ui/plot/activity/figures.h"

namespace spikehelm::ui::overview {

PopulationPanels::PopulationPanels(Session& session, bool beside_areas)
    : raster(new TimePlotView("Spike times", session)),
      rates(new TimePlotView(beside_areas ? "Rates in the area" : "Firing rates", session)),
      session_(session),
      beside_areas_(beside_areas) {}

void PopulationPanels::refresh() {
  const History& history = *session_.history();
  const activity::Scope scope =
      activity::scopeOf(history.run(), beside_areas_ ? session_.focus().area : std::nullopt);
  CaptionedPlot spikes = activity::spikeRaster(history, scope, session_.visible());
  CaptionedPlot traces = activity::populationTraces(history, scope, session_.visible(), rates.top());
  if (!beside_areas_) spikes.explanation += " Click to look back, drag to zoom.";
  // The raster lines up with the areas' heatmap above it, or else with the rates below it.
  if (beside_areas_) {
    spikes.plot.left_margin = Plot().left_margin;
    spikes.plot.right_margin = Plot().right_margin;
  } else {
    traces.plot.left_margin = spikes.plot.left_margin;
    spikes.plot.right_margin = traces.plot.right_margin;
  }
  raster.show(std::move(spikes));
  rates.show(std::move(traces));
}

}  // namespace spikehelm::ui::overview

#include "ui/workspaces/overview/area_panels.h"

#include "ui/plot/time_plots.h"
#include "ui/scene/cortex_view.h"
#include "ui/store/selection.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::overview {
namespace {

constexpr double kGlowWallSeconds = 0.15;  // short enough to show activity travelling

}  // namespace

AreaPanels::AreaPanels(Session& session)
    : session_(session),
      cortex_(new CortexView([&session](uint32_t group) { toggleGroup(session, group); })),
      rates_(new TimePlotView("Firing rates", session)) {
  cortex_panel->addView(cortex_);
  rates_panel->addView(rates_);
}

void AreaPanels::showRun() {
  const RunInfo& run = session_.history()->run();
  const QString noun = groupNoun(run).toLower();
  const CortexLayout layout = layOut(run);
  cortex_explanation_ =
      "One ball for each " + noun + (layout.links.empty() ? "." : "; lines are strong pathways.");
  rates_panel->describe("Activity over time",
                        "One row for each " + noun +
                            ". The brighter, the faster its neurons fire. Click to look back, drag to zoom.");
  rates_->setRows(groupingFor(run) == Grouping::areas ? &Focus::area : nullptr);
  cortex_->setModel(layout);
}

void AreaPanels::refresh() {
  const History& history = *session_.history();
  cortex_panel->describe(session_.focus().cursor_ms ? "Activity at the cursor" : "Activity now",
                         cortex_explanation_);

  Plot rates = ratePlot(history, session_.visible(), rates_->scaleTop());
  rates.marks = commandMarks(history, session_.visible());
  rates.mark_lanes = 2;

  TimeRange now = session_.recent(kGlowWallSeconds);
  now.from_ms = std::min(now.from_ms, now.to_ms - 2 * history.run().bin_ms);
  cortex_->setValues(history.rates(groupingFor(history.run()), now), rates.heatmap->scale,
                     rates.heatmap->quantity);
  if (groupingFor(history.run()) == Grouping::areas)
    cortex_->setRings(session_.focus().area, areasOfSelectedRank(session_));
  rates_->setPlot(std::move(rates));
}

}  // namespace spikehelm::ui::overview

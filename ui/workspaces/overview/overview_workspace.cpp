#include "ui/workspaces/overview/overview_workspace.h"

#include "ui/plot/activity/layers.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/overview/area_panels.h"
#include "ui/workspaces/overview/population_panels.h"
#include "ui/workspaces/overview/rank_panels.h"

namespace spikehelm::ui {
namespace {

// Whether a picture of the areas would say more than the spikes of all populations do.
bool hasAreasToShow(const RunInfo& run) {
  if (run.populations.size() > activity::kMostInScope) return true;
  if (run.areas.size() == 1 || activity::layerTable(run).is_one_circuit) return false;
  return run.areas.size() > 2 || std::ranges::any_of(run.areas, &AreaInfo::has_position);
}

}  // namespace

struct OverviewWorkspace::Page {
  Page(Session& session, bool with_areas, bool with_ranks) {
    if (with_areas) areas.emplace(session);
    if (with_ranks) ranks.emplace(session, !with_areas);
    if (!with_areas || !with_ranks) populations.emplace(session, with_areas);
    if (populations) widget.setProperty("layout variant", with_ranks ? "-ranks" : "-one-rank");
    dockPanels(&widget, arrangement());
  }

  Arrangement arrangement() const {
    if (areas) {
      return down({across({{areas->cortex_panel, 38}, {areas->rates_panel, 62}}, 60),
                   ranks ? across({{ranks->traffic_panel, 38}, {ranks->load_panel, 62}}, 40)
                         : across({{populations->rates.panel, 38}, {populations->raster.panel, 62}}, 45)});
    }
    Arrangement neurons = down({{populations->raster.panel, 60}, {populations->rates.panel, 40}}, 60);
    if (!ranks) return neurons;
    return across({std::move(neurons), down({{ranks->load_panel, 60}, {ranks->traffic_panel, 40}}, 40)});
  }

  std::optional<overview::AreaPanels> areas;
  std::optional<overview::PopulationPanels> populations;
  std::optional<overview::RankPanels> ranks;
  QWidget widget;  // owns the panels
};

OverviewWorkspace::OverviewWorkspace(Session& session) : Workspace(session, {"populations"}) {
  setLayout(makeColumn({}));
}

OverviewWorkspace::~OverviewWorkspace() = default;

void OverviewWorkspace::showRun() {
  const RunInfo& run = session().history()->run();
  const bool with_areas = hasAreasToShow(run), with_ranks = run.ranks > 1;
  if (!page_ || page_->areas.has_value() != with_areas || page_->ranks.has_value() != with_ranks) {
    page_ = std::make_unique<Page>(session(), with_areas, with_ranks);
    layout()->addWidget(&page_->widget);
    page_->widget.show();
  }
  if (page_->areas) page_->areas->showRun();
}

void OverviewWorkspace::refresh() {
  if (page_->areas) page_->areas->refresh();
  if (page_->populations) page_->populations->refresh();
  if (page_->ranks) page_->ranks->refresh();
}

}  // namespace spikehelm::ui

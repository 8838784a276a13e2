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

struct Contents {
  bool areas = true, populations = true, ranks = true;

  bool operator==(const Contents&) const = default;
};

Contents contentsFor(const RunInfo& run) {
  const bool areas = hasAreasToShow(run), ranks = run.ranks > 1;
  return {areas, !areas || !ranks, ranks};
}

}  // namespace

struct OverviewWorkspace::Page {
  Page(Session& session, Contents shown, QLayout* parent) : contents(shown) {
    if (shown.areas) areas.emplace(session);
    if (shown.populations) populations.emplace(session, shown.areas);
    if (shown.ranks) ranks.emplace(session, !shown.areas);
    if (shown.populations) widget.setProperty("layout variant", shown.ranks ? "-ranks" : "-one-rank");
    dockPanels(&widget, arrangement());
    parent->addWidget(&widget);
    widget.show();
  }

  Arrangement arrangement() const {
    if (areas) {
      std::vector rows = {across({{areas->cortex_panel, 38}, {areas->rates_panel, 62}}, 60)};
      if (populations)
        rows.push_back(across({{populations->rates.panel, 38}, {populations->raster.panel, 62}}, 45));
      if (ranks) rows.push_back(across({{ranks->traffic_panel, 38}, {ranks->load_panel, 62}}, 40));
      return down(std::move(rows));
    }
    Arrangement neurons = down({{populations->raster.panel, 60}, {populations->rates.panel, 40}}, 60);
    if (!ranks) return neurons;
    return across({std::move(neurons), down({{ranks->load_panel, 60}, {ranks->traffic_panel, 40}}, 40)});
  }

  Contents contents;
  std::optional<overview::AreaPanels> areas;
  std::optional<overview::PopulationPanels> populations;
  std::optional<overview::RankPanels> ranks;
  QWidget widget;  // owns the panels
};

OverviewWorkspace::OverviewWorkspace(Session& session) : Workspace(session, {"populations"}) {
  setLayout(makeColumn({}));
  // Until a run begins it has every panel, so that --list-figures names them all.
  page_ = std::make_unique<Page>(session, Contents(), layout());
}

OverviewWorkspace::~OverviewWorkspace() = default;

void OverviewWorkspace::showRun() {
  const Contents contents = contentsFor(session().history()->run());
  if (contents != page_->contents) page_ = std::make_unique<Page>(session(), contents, layout());
  if (page_->areas) page_->areas->showRun();
}

void OverviewWorkspace::refresh() {
  if (page_->areas) page_->areas->refresh();
  if (page_->populations) page_->populations->refresh();
  if (page_->ranks) page_->ranks->refresh();
}

}  // namespace spikehelm::ui

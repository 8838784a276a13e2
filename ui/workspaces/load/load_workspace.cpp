#include "ui/workspaces/load/load_workspace.h"

#include <QGridLayout>
#include <QLabel>

#include "ui/store/present_load.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/workspaces/load/panels.h"
#include "ui/workspaces/load/placement_plots.h"

namespace spikehelm::ui {
namespace {

constexpr double kClearlyBusier = 1.1;  // so that the rank on show does not flicker between equals

struct Words {
  const char *name, *meaning;
};

constexpr std::array kFigures = {
    Words{"Balance", "Load balance: the mean rank's useful time over the busiest rank's."},
    Words{
        "× Communication",
        "Communication efficiency: the busiest rank's useful time for each thread, over wall time. Time lost "
        "to other programs on the same cores lowers it too."},
    Words{"= Efficiency", "Parallel efficiency: the share of all ranks' time that was useful."}};

}  // namespace

LoadWorkspace::LoadWorkspace(Session& session)
    : Workspace(session, {"ranks"}),
      diagnosis_(new QLabel),
      placement_(new PagedBars("Placement", 17,
                               [&session](uint32_t rank, const Bar*) { session.toggleRank(rank); })),
      tiles_(new PagedBars("Tiles of a rank", 14,
                           [&session](uint32_t, const Bar* bar) {
                             if (bar != nullptr && bar->area) session.toggleArea(*bar->area);
                           })),
      placement_panel_(new Panel),
      tiles_panel_(new Panel),
      time_panel_(makeTimePanel(session)),
      rebalance_(makeRebalancePanel(session)),
      timeline_(makeTimelinePanel(session)) {
  placement_panel_->addView(placement_);
  tiles_panel_->addView(tiles_);

  nameFigure(time_panel_, "Over time");
  nameFigure(rebalance_, "Balancing");
  dockPanels(this,
             across({down({{time_panel_, 60}, {timeline_, 40}}, 62),
                     down({{rebalance_, 0}, {placement_panel_, 55}, {tiles_panel_, 45}}, 38)}),
             makeDiagnosis());
}

QWidget* LoadWorkspace::makeDiagnosis() {
  diagnosis_->setObjectName("Diagnosis");
  diagnosis_->setTextFormat(Qt::PlainText);
  diagnosis_->setWordWrap(true);
  diagnosis_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  auto* strip = new Card;
  auto* grid = new QGridLayout(strip);
  grid->setContentsMargins(12, 3, 12, 1);
  grid->setHorizontalSpacing(6);
  grid->setVerticalSpacing(0);
  grid->addWidget(diagnosis_, 0, 0, 2, 1);
  grid->setColumnStretch(0, 1);
  for (int i = 0; i < std::ssize(kFigures); ++i) {
    TextLine* caption = TextLine::caption(kFigures[i].name, Type::tick, false, Qt::AlignHCenter);
    caption->reserve(caption->text());
    figures_[i] =
        new TextLine(caption->text().section(' ', -1) + " figure", Type::heading, true, Qt::AlignHCenter);
    figures_[i]->reserve("100%");
    for (TextLine* line : {caption, figures_[i]}) {
      line->setToolTip(asTooltip(kFigures[i].meaning));
      grid->addWidget(line, line == caption ? 0 : 1, i + 1, Qt::AlignHCenter);
    }
  }
  return strip;
}

void LoadWorkspace::showRun() {
  busiest_.reset();
  time_panel_->showRun();
  timeline_->showRun();
  placement_->setNote({});  // their plots are made from the run
  tiles_->setNote({});
}

void LoadWorkspace::refresh() {
  refreshDiagnosis();
  time_panel_->refresh();
  refreshPlacement();
  rebalance_->refresh();
  timeline_->refresh();
}

void LoadWorkspace::refreshDiagnosis() {
  const auto [words, efficiency] = presentLoad(session());
  diagnosis_->setText(words);
  diagnosis_->setToolTip(asTooltip(words));
  figures_[0]->setText(efficiency ? formatPercent(efficiency->balance) : "–", theme().accent);
  figures_[1]->setText(efficiency ? formatPercent(efficiency->communication) : "–", theme().warning);
  figures_[2]->setText(efficiency ? formatPercent(efficiency->parallel()) : "–");
}

void LoadWorkspace::refreshPlacement() {
  const History& history = *session().history();
  const Focus& focus = session().focus();
  const Frame& frame = *session().frameAtCursor();
  const auto placed = std::make_shared<PlacedTiles>(
      PlacedTiles{history.run(), history.tiles(session().recent()), {}, focus.area});
  if (frame.tiles.empty()) placed->tiles.clear();
  // A paused run moves tiles in a frame that measures no costs, so the owners come from the cursor's frame.
  for (size_t tile = 0; tile < placed->tiles.size(); ++tile)
    placed->tiles[tile].owner = frame.tiles[tile].owner;
  if (std::ranges::equal(frame.tiles, history.latest()->tiles, {}, &TileSample::owner, &TileSample::owner))
    placed->preview = history.previewOwners();

  const QString noun = groupNoun(history.run()).toLower();
  placement_panel_->describe(placed->preview.empty() ? "Placement" : "Placement, with the preview",
                             "Each rank's " + noun + "s, as wide as they cost. Click a rank for its tiles.");
  if (placed->tiles.empty()) {
    tiles_panel_->describe("Tiles of a rank", {});
    for (PagedBars* view : {placement_, tiles_}) view->setNote("No costs are known for this time.");
    return;
  }

  const std::vector<double> costs = placed->costByRank();
  const auto most = std::ranges::max_element(costs);
  if (!busiest_ || *most > kClearlyBusier * costs[*busiest_]) busiest_ = most - costs.begin();
  const uint32_t rank = focus.rank.value_or(*busiest_);
  placement_->setRows(history.run().ranks, rank, focus.rank,
                      [placed](Page ranks) { return placementPlot(*placed, ranks); });

  tiles_panel_->describe(QString("Tiles of rank %1").arg(rank),
                         focus.rank ? "The costliest " + noun + " is first."
                                    : "One of the busiest ranks. The costliest " + noun + " is first.");
  const auto groups = static_cast<uint32_t>(placed->groupsOn(rank).size());
  if (groups == 0) return tiles_->setNote("This rank has no neurons.");
  tiles_->setRows(groups, 0, std::nullopt,
                  [placed, rank](Page page) { return rankTilesPlot(*placed, rank, page); });
}

}  // namespace spikehelm::ui

// The panels with a row of bars for each rank.
#include <QComboBox>

#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/workspaces/load/panels.h"
#include "ui/workspaces/load/placement_plots.h"
#include "ui/workspaces/load/waiting_plots.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastRowHeight = 12;
constexpr const char* kNoCosts = "No costs are known for this time.";

std::shared_ptr<const PlacedTiles> placedTiles(const Session& session) {
  const History& history = *session.history();
  const Frame& frame = *session.frameAtCursor();
  PlacedTiles placed{history.run(), history.tiles(session.recent()), {}, session.focus().area};
  if (frame.tiles.empty()) placed.tiles.clear();
  // A paused run moves tiles in a frame that measures no costs, so the owners come from the cursor's frame.
  for (size_t tile = 0; tile < placed.tiles.size(); ++tile)
    placed.tiles[tile].owner = frame.tiles[tile].owner;
  if (std::ranges::equal(frame.tiles, history.latest()->tiles, {}, &TileSample::owner, &TileSample::owner))
    placed.preview = history.previewOwners();
  return std::make_shared<const PlacedTiles>(std::move(placed));
}

void showRanks(PagedBars& bars, const Session& session, const LoadView& view, PagedBars::MakePlot make) {
  bars.setNeedsLabels(view.order == RankOrder::around_selected);
  bars.setRows(view.ranks, view.of_interest, session.focus().rank, std::move(make));
}

class PlacementPanel : public LoadPanel {
 public:
  explicit PlacementPanel(Session& session)
      : session_(session),
        bars_(new PagedBars("Placement", kLeastRowHeight,
                            [&session](uint32_t rank, const Bar*) { session.toggleRank(rank); })) {
    addView(bars_);
  }

  void showRun() override { bars_->setNote({}); }  // its plot is made from the run

  void refresh(const LoadView& view) override {
    const auto placed = placedTiles(session_);
    describe(placed->preview.empty() ? "Placement" : "Placement, with the preview",
             "Each rank's " + groupNoun(placed->run).toLower() +
                 "s, as wide as they cost. Click a rank for its tiles.");
    if (placed->tiles.empty()) return bars_->setNote(kNoCosts);
    showRanks(*bars_, session_, view, [placed](const Page& ranks) { return placementPlot(*placed, ranks); });
  }

 private:
  Session& session_;
  PagedBars* bars_;
};

QString nameOf(RankDetail detail) {
  return detail == RankDetail::tiles   ? "Tiles of a rank"
         : detail == RankDetail::times ? "Shares of time"
                                       : "Late senders";
}

class DetailPanel : public LoadPanel {
 public:
  DetailPanel(Session& session, std::vector<RankDetail> views)
      : session_(session),
        views_(std::move(views)),
        shown_(views_[0]),
        bars_(new PagedBars(nameOf(shown_), kLeastRowHeight,
                            [this](uint32_t item, const Bar* bar) { pick(item, bar); })) {
    addView(bars_);
    if (views_.size() == 1) return;
    QComboBox* choice = makeChoice("Detail", "What this panel shows.");
    for (const RankDetail each : views_) choice->addItem(nameOf(each), nameOf(each));
    connect(choice, &QComboBox::activated, this, [this](int index) {
      shown_ = views_[index];
      session_.refreshViews();
    });
    addBesideTitle(choice);
  }

  void showRun() override { bars_->setNote({}); }

  void refresh(const LoadView& view) override {
    bars_->setNeedsLabels(true);
    if (shown_ == RankDetail::tiles) return showTiles(view);
    const auto load = std::make_shared<const SpanLoad>(view.load);
    if (shown_ == RankDetail::times) {
      describe("Each rank's time", "From " + view.span + ". Click a rank to select it.");
      if (load->ranks.empty()) return bars_->setNote("No time is known.");
      return showRanks(*bars_, session_, view,
                       [load](const Page& ranks) { return rankTimesPlot(*load, ranks); });
    }
    describe("Late senders", "The ranks whose work others waited for. A piece is one rank's waiting.");
    std::vector<uint32_t> late = lateSenders(*load);
    if (late.empty()) return bars_->setNote("No rank has waited for another's work.");
    const uint32_t first = late[0];
    bars_->setRows(std::move(late), first, session_.focus().rank,
                   [load](const Page& ranks) { return lateSendersPlot(*load, ranks); });
  }

 private:
  void pick(uint32_t item, const Bar* bar) {
    if (shown_ != RankDetail::tiles) return session_.toggleRank(item);
    if (bar != nullptr && bar->area) session_.toggleArea(*bar->area);
  }

  void showTiles(const LoadView& view) {
    const auto placed = placedTiles(session_);
    const uint32_t rank = view.of_interest;
    const QString noun = groupNoun(placed->run).toLower();
    describe(QString("Tiles of rank %1").arg(rank),
             QString(session_.focus().rank ? "" : "One of the busiest ranks. ") + "The costliest " + noun +
                 " is first.");
    if (placed->tiles.empty()) return bars_->setNote(kNoCosts);
    std::vector<uint32_t> groups = placed->groupsOn(rank);
    if (groups.empty()) return bars_->setNote("This rank has no neurons.");
    const uint32_t first = groups[0];
    bars_->setRows(std::move(groups), first, std::nullopt,
                   [placed, rank](const Page& page) { return rankTilesPlot(*placed, rank, page); });
  }

  Session& session_;
  std::vector<RankDetail> views_;
  RankDetail shown_;
  PagedBars* bars_;
};

}  // namespace

LoadPanel* makePlacementPanel(Session& session) { return new PlacementPanel(session); }

LoadPanel* makeDetailPanel(Session& session, std::vector<RankDetail> views) {
  return new DetailPanel(session, std::move(views));
}

}  // namespace spikehelm::ui

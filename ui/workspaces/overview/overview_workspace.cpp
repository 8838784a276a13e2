#include "ui/workspaces/overview/overview_workspace.h"

#include <QGridLayout>

#include "ui/scene/cortex_view.h"
#include "ui/store/exchange_wording.h"
#include "ui/store/present_load.h"
#include "ui/store/selection.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/overview/plots.h"

namespace spikehelm::ui {
namespace {

constexpr double kGlowWallSeconds = 0.15;  // short enough to show activity travelling
constexpr double kEvenBalance = 0.8;

}  // namespace

OverviewWorkspace::OverviewWorkspace(Session& session)
    : Workspace(session, {"populations"}),
      cortex_(new CortexView([&session](uint32_t group) { toggleGroup(session, group); })),
      rates_(new TimePlotView("Firing rates", session)),
      load_(new TimePlotView("Load", session)),
      balance_(new TimePlotView("Load balance over time", session)),
      traffic_(new PlotView("Communication")),
      cortex_panel_(new Panel),
      rates_panel_(new Panel),
      traffic_panel_(new Panel) {
  load_->setRows(&Focus::rank);

  cortex_panel_->addView(cortex_);
  rates_panel_->addView(rates_);
  traffic_panel_->addView(traffic_);

  auto* load_panel = new Panel;
  load_panel->describe("Load on the ranks",
                       "CPU seconds per model second in each process (rank). All wait for the brightest.");
  load_panel->addBesideTitle(makeBalanceFigure());
  load_panel->addView(load_, 10);
  load_panel->addView(balance_, 11);

  dockPanels(this, down({across({{cortex_panel_, 38}, {rates_panel_, 62}}, 60),
                         across({{traffic_panel_, 38}, {load_panel, 62}}, 40)}));
}

QWidget* OverviewWorkspace::makeBalanceFigure() {
  figure_ = new TextLine("Load balance", Type::figure, true, Qt::AlignRight);
  figure_->reserve("100%");
  verdict_ = new TextLine({}, Type::tick, false, Qt::AlignRight);
  verdict_->reserve("rank 000 is busiest");

  auto* block = new QWidget;
  block->setToolTip(
      asTooltip("The mean rank's useful CPU time over the busiest rank's, as the engine last diagnosed it. "
                "At 100% no rank waits for another."));
  auto* grid = new QGridLayout(block);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setVerticalSpacing(0);
  grid->addWidget(TextLine::caption("Load balance", Type::body, true, Qt::AlignRight), 0, 0, Qt::AlignBottom);
  grid->addWidget(verdict_, 1, 0, Qt::AlignTop);
  grid->addWidget(figure_, 0, 1, 2, 1);
  return block;
}

void OverviewWorkspace::showRun() {
  const RunInfo& run = session().history()->run();
  const QString noun = groupNoun(run).toLower();
  const CortexLayout layout = layOut(run);
  cortex_explanation_ =
      "One ball for each " + noun + (layout.links.empty() ? "." : "; lines are strong pathways.");
  rates_panel_->describe(
      "Activity over time",
      "One row for each " + noun +
          ". The brighter, the faster its neurons fire. Click to look back, drag to zoom.");
  rates_->setRows(groupingFor(run) == Grouping::areas ? &Focus::area : nullptr);
  cortex_->setModel(layout);
}

void OverviewWorkspace::refresh() {
  const History& history = *session().history();
  const TimeRange range = session().visible();

  cortex_panel_->describe(session().focus().cursor_ms ? "Activity at the cursor" : "Activity now",
                          cortex_explanation_);

  Plot rates = ratePlot(history, range, rates_->scaleTop());
  Plot load = loadPlot(history, range, load_->scaleTop());
  Plot balance = balancePlot(history, range);
  rates.marks = load.marks = balance.marks = commandMarks(history, range);
  rates.mark_lanes = 2;
  load.mark_lanes = 1;
  load.x.labelled = false;

  TimeRange now = session().recent(kGlowWallSeconds);
  now.from_ms = std::min(now.from_ms, now.to_ms - 2 * history.run().bin_ms);
  cortex_->setValues(history.rates(groupingFor(history.run()), now), rates.heatmap->scale,
                     rates.heatmap->quantity);
  if (groupingFor(history.run()) == Grouping::areas)
    cortex_->setRings(session().focus().area, areasOfSelectedRank(session()));
  rates_->setPlot(std::move(rates));
  load_->setPlot(std::move(load));
  balance_->setPlot(std::move(balance));
  refreshTraffic();
  refreshBalanceFigure();
}

void OverviewWorkspace::refreshTraffic() {
  const History& history = *session().history();
  const std::optional<RankTraffic> traffic = rankTraffic(history, session().recent());
  traffic_panel_->describe(
      traffic ? QString("Communication (%1)").arg(trafficKind(traffic->exchange)) : "Communication",
      "Kilobytes sent from rank to rank in each model second.");
  traffic_->setPlot(trafficPlot(history.run(), traffic, traffic_->scaleTop()));
}

void OverviewWorkspace::refreshBalanceFigure() {
  const Work work = session().history()->work(session().recent());
  const std::optional<Efficiency> efficiency = presentLoad(session()).efficiency;
  if (!efficiency) {
    figure_->setText("–", theme().muted);
    return;
  }
  const bool even = efficiency->balance >= kEvenBalance;
  figure_->setText(formatPercent(efficiency->balance), even ? theme().good : theme().warning);
  const QString fine = work.useful_s.size() == 1 ? "only one rank" : "evenly shared";
  verdict_->setText(even ? fine : QString("rank %1 is busiest").arg(work.busiestRank()), theme().muted);
}

}  // namespace spikehelm::ui

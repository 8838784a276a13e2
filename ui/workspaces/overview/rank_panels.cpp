#include "ui/workspaces/overview/rank_panels.h"

#include <QGridLayout>

#include "ui/store/exchange_wording.h"
#include "ui/store/present_load.h"
#include "ui/store/wording.h"
#include "ui/workspaces/overview/plots.h"

namespace spikehelm::ui::overview {
namespace {

constexpr double kEvenBalance = 0.8;

}  // namespace

RankPanels::RankPanels(Session& session, bool narrow)
    : session_(session),
      load_(new TimePlotView("Load", session)),
      balance_(new TimePlotView("Load balance over time", session)),
      traffic_(new PlotView("Communication")) {
  load_->setRows(&Focus::rank);
  load_panel->describe(
      "Load on the ranks",
      narrow ? "All wait for the brightest."
             : "CPU seconds per model second in each process (rank). All wait for the brightest.");
  load_panel->addBesideTitle(makeBalanceFigure());
  load_panel->addView(load_, 10);
  load_panel->addView(balance_, 11);
  traffic_panel->addView(traffic_);
}

QWidget* RankPanels::makeBalanceFigure() {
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

void RankPanels::refresh() {
  const History& history = *session_.history();
  const TimeRange range = session_.visible();
  const double height = dataArea({.x = {.labelled = false}, .mark_lanes = 1}, load_->rect()).height();
  RankRows rows = groupRanks(history.run(), RankOrder::by_number, {}, 0, height);
  Plot load = loadPlot(history, range, rows, load_->scaleTop());
  load_->groupRows(std::move(rows), [this](const std::vector<uint32_t>& ranks, TimeRange time) {
    return peakRank(*session_.history(), kUsefulTime, ranks, time);
  });
  Plot balance = balancePlot(history, range);
  load.marks = balance.marks = commandMarks(history, range);
  load.mark_lanes = 1;
  load.x.labelled = false;
  load_->setPlot(std::move(load));
  balance_->setPlot(std::move(balance));
  refreshTraffic();
  refreshBalanceFigure();
}

void RankPanels::refreshTraffic() {
  const History& history = *session_.history();
  const std::optional<RankTraffic> traffic = rankTraffic(history, session_.recent());
  traffic_panel->describe(
      traffic ? QString("Communication (%1)").arg(trafficKind(traffic->exchange)) : "Communication",
      "Kilobytes sent from rank to rank in each model second.");
  traffic_->setPlot(trafficPlot(history.run(), traffic, traffic_->scaleTop()));
}

void RankPanels::refreshBalanceFigure() {
  const Work work = session_.history()->work(session_.recent());
  const std::optional<Efficiency> efficiency = presentLoad(session_).efficiency;
  if (!efficiency) {
    figure_->setText("–", theme().muted);
    verdict_->setText({});
    return;
  }
  const bool even = efficiency->balance >= kEvenBalance;
  figure_->setText(formatPercent(efficiency->balance), even ? theme().good : theme().warning);
  verdict_->setText(even ? "evenly shared" : QString("rank %1 is busiest").arg(work.busiestRank()),
                    theme().muted);
}

}  // namespace spikehelm::ui::overview

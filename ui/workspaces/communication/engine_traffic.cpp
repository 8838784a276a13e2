#include "ui/workspaces/communication/engine_traffic.h"

#include <QCheckBox>
#include <QComboBox>

#include "ui/plot/time_plots.h"
#include "ui/store/exchange_wording.h"
#include "ui/store/selection.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/communication/area_traffic.h"
#include "ui/workspaces/communication/exchange_table.h"
#include "ui/workspaces/communication/flow_view.h"
#include "ui/workspaces/communication/matrix_view.h"

namespace spikehelm::ui {
namespace {

constexpr double kLeastColumnWidth = 4;

}  // namespace

EngineTraffic::EngineTraffic(Session& session)
    : RunPage(session),
      measure_(makeChoice("Measure",
                          "What the matrices and the arcs show, per model second. Bytes are useful "
                          "(spikes that the receiver needs), unneeded (other spikes) or padding.")),
      unit_(makeChoice("Unit of the table", "Ranks exchange spikes once in every exchange interval.")),
      animate_(new QCheckBox("Animate")),
      ranks_(new MatrixView("Traffic between ranks",
                            [&session](uint32_t block) {
                              session.toggleRank(block * ranksPerBlock(session.history()->run()));
                            })),
      areas_(new MatrixView("Traffic between areas",
                            [&session](uint32_t group) { toggleGroup(session, group); })),
      flow_(new FlowView([&session](uint32_t rank) { session.toggleRank(rank); })),
      table_(new ExchangeTable(session)),
      over_time_(new TimePlotView("Bytes over time", session)),
      rank_total_(new TextLine("Total traffic", Type::tick)),
      area_remark_(new TextLine("Remark on areas", Type::tick)) {
  makeControls();
  ranks_panel_->addView(ranks_);
  ranks_panel_->addView(rank_total_, 0);
  areas_panel_->addView(areas_);
  areas_panel_->addView(area_remark_, 0);
  flow_panel_->addView(flow_);
  table_panel_->addView(table_);
  table_panel_->describe("Exchanges tried in this run",
                         "Each over its last 2 s of running. Compare them under the same stimulus.");
  time_panel_->addView(over_time_);

  nameFigure(table_panel_, "Exchanges");
  dockPanels(this, down({across({{ranks_panel_}, {areas_panel_}, {flow_panel_}}, 66),
                         across({{table_panel_, 202}, {time_panel_, 100}}, 34)}));
}

void EngineTraffic::makeControls() {
  for (const Measure each : kMeasures) measure_->addItem(quantityOf(each).name, quantityOf(each).name);
  unit_->addItem("Per model second", "second");
  unit_->addItem("Per interval", "interval");
  nameControl(animate_, "Animate",
              "Moves the darts while the engine runs. Drawing takes processor time, which ranks on this "
              "machine may miss.");
  animate_->setChecked(true);
  for (QComboBox* box : {measure_, unit_}) connect(box, &QComboBox::activated, this, &EngineTraffic::refresh);
  connect(animate_, &QCheckBox::toggled, this, &EngineTraffic::refreshControls);
  connect(&session(), &Session::stateChanged, this, &EngineTraffic::refreshControls);
  ranks_panel_->addBesideTitle(measure_);
  flow_panel_->addBesideTitle(animate_);
  table_panel_->addBesideTitle(unit_);
}

Measure EngineTraffic::measure() const { return kMeasures[measure_->currentIndex()]; }

void EngineTraffic::showRun() {
  const RunInfo& run = session().history()->run();
  unit_->setItemText(1, "Per interval of " + formatDuration(run.exchange_interval_ms()));
  flow_->setRun(run);
}

void EngineTraffic::refresh() {
  const History& history = *session().history();
  refreshControls();
  refreshTimePlot();
  std::optional<RankTraffic> traffic = rankTraffic(history, session().recent());
  if (history.run().ranks == 1) {
    showNoTraffic("This run has one rank, so there is no traffic between ranks.");
  } else if (!traffic) {
    showNoTraffic(session().focus().cursor_ms ? "The traffic of this time is not kept."
                                              : "No model time has passed yet.");
  } else {
    showTraffic(std::move(*traffic));
  }
}

// These controls follow the engine's state, which can change while no model time passes.
void EngineTraffic::refreshControls() {
  if (!isVisible() || session().latest() == nullptr) return;
  animate_->setEnabled(session().isLive());
  flow_->setMoving(animate_->isChecked() && session().isLive() && !session().latest()->paused);
  table_->refresh(unit_->currentIndex() == 1 ? session().history()->run().exchange_interval_ms() : 1000);
}

void EngineTraffic::refreshTimePlot() {
  const History& history = *session().history();
  const TimeRange range = session().visible();
  const QString kinds = trafficKinds(history, range);
  time_panel_->describe(kinds.isEmpty() ? "Bytes over time" : "Bytes over time (" + kinds + ')',
                        "Per model second. Click to look back, drag to zoom.");
  const double columns = std::max(10.0, over_time_->width() / kLeastColumnWidth);
  Plot plot = bytesPlot(history, range, columns, over_time_->plot().y.high);
  plot.marks = commandMarks(history, range);
  for (Mark& mark : plot.marks) mark.label.remove("Exchange ");  // the plot is narrow
  plot.mark_lanes = 1;
  over_time_->setPlot(std::move(plot));
}

void EngineTraffic::showTraffic(RankTraffic traffic) {
  const QString kind = trafficKind(traffic.exchange);
  const Quantity quantity = quantityOf(measure());
  const uint32_t per_block = traffic.ranks_per_block;
  const QString units = per_block == 1 ? "ranks" : QString("blocks of %1 ranks").arg(per_block);
  ranks_panel_->describe(
      "Between " + units + " (" + kind + ')',
      QString(per_block == 1 ? "%1, %2 to %3 ms" : "%1, %2 to %3 ms. The diagonal stays within a block.")
          .arg(text(traffic.exchange), formatValue(traffic.range.from_ms), formatValue(traffic.range.to_ms)));
  flow_panel_->describe("Flow between ranks (" + kind + ')',
                        "The width of an arc shows " + quantity.name.toLower() + '.');
  rank_total_->setText(
      QString("%1/model s: %2").arg(formatTraffic(traffic.total.bytes), describeParts(traffic.total)));
  const std::optional<uint32_t> rank = session().focus().rank;
  showAreas(traffic);
  flow_->setTraffic(traffic, measure(), rank);
  if (flow_->discs().size() == session().history()->run().ranks)  // a ball for each rank
    flow_->setRings(std::nullopt, ranksOfSelectedArea(session()));
  const QString noun = per_block == 1 ? " rank" : " ranks";
  ranks_->setMatrix({"Sending" + noun, "Receiving" + noun,
                     rankNames(session().history()->run().ranks, per_block), std::move(traffic.flows)},
                    measure(), rank ? std::optional(*rank / per_block) : std::nullopt);
}

void EngineTraffic::showAreas(const RankTraffic& traffic) {
  const History& history = *session().history();
  const RunInfo& run = history.run();
  const QString noun = groupNoun(run).toLower();
  const bool of_messages = measure() == Measure::messages;
  areas_panel_->describe("Between " + noun + "s (modelled)",
                         of_messages ? "Spikes, as a message belongs to no one " + noun + '.'
                                     : "The same traffic, shared out by firing rates and synapses.");

  area_remark_->setText("Last column: unneeded spikes. Last row: padding. Scroll to zoom.", theme().muted);
  areas_->setMatrix({"Source " + noun, "Target " + noun, groupNames(run),
                     areaTraffic(run, traffic, history.rates(Grouping::populations, traffic.range)), true},
                    of_messages ? Measure::spikes : measure(),
                    groupingFor(run) == Grouping::areas ? session().focus().area : std::nullopt);
}

void EngineTraffic::showNoTraffic(const QString& why) {
  ranks_panel_->describe("Between ranks", {});
  areas_panel_->describe("Between " + groupNoun(session().history()->run()).toLower() + 's', {});
  flow_panel_->describe("Flow between ranks", why);
  for (MatrixView* view : {ranks_, areas_}) view->setNote(why);
  for (TextLine* line : {rank_total_, area_remark_}) line->setText({});
  flow_->setTraffic({}, measure(), std::nullopt);
}

}  // namespace spikehelm::ui

#include <QComboBox>
#include <array>
#include <cmath>

#include "ui/plot/time_plots.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/load/panels.h"

namespace spikehelm::ui {
namespace {

using enum Metric::Statistic;

constexpr double kLeastColumnWidth = 3, kEfficiencyPoints = 130;
constexpr size_t kMostPhaseMarks = 16;

// A part of the ranks' time.
struct Phase {
  const char *name, *meaning;
  Metric peak;
  ColorMap colors;
};

const std::array<Phase, 6> kPhases = {
    {{"Useful work",
      "CPU time for updates and delivery",
      {"Peak", "CPU s/s", peak_rate, &RankSample::useful_s},
      ColorMap::viridis},
     {"Update",
      "CPU time for updating neurons",
      {"Peak", "CPU s/s", peak_rate, &RankSample::update_s},
      ColorMap::viridis},
     {"Deliver",
      "CPU time for delivering spikes",
      {"Peak", "CPU s/s", peak_rate, &RankSample::deliver_s},
      ColorMap::viridis},
     {"Transfer",
      "Time for packing, sending and receiving",
      {"Peak", "wall s/s", peak_rate, transferSeconds},
      ColorMap::ice},
     {"Waiting",
      "Time with nothing to do but wait",
      {"Peak", "wall s/s", peak_rate, &RankSample::wait_s},
      ColorMap::ice},
     {"Off CPU",
      "Time stopped or queued for a core",
      {"Peak", "wall s/s", peak_rate, [](const RankSample& rank) { return rank.queued_s + rank.stopped_s; }},
      ColorMap::inferno}}};

constexpr size_t kUseful = 0, kTransfer = 3, kWaiting = 4, kOffCpu = 5;

// Each cell is the peak of its frames and ranks.
Plot phasePlot(const History& history, const Phase& phase, TimeRange range, const RankRows& rows,
               double columns, double previous_top) {
  Plot plot = metricPlot(history, phase.peak, range, columns, rows);
  if (history.run().is_program) {
    for (double& share : plot.heatmap->values) share *= 100;
    plot.heatmap->quantity = {phase.name, "%"};
    plot.heatmap->scale = {phase.colors, 100};
    return plot;
  }
  // One hot cell in thousands must stand out from the usual ones, yet not turn them all dark.
  const double top = std::min(typicalPeak(*plot.heatmap, 1), 2 * typicalPeak(*plot.heatmap, 0.98));
  colorBy(plot, {phase.colors, previous_top}, 0.98, top);
  return plot;
}

// A mark wherever another of a program's phases takes most of the time, unless they change too often to read.
std::vector<Mark> phaseMarks(const History& history, TimeRange range) {
  std::vector<Mark> marks;
  for (const FramePart& part : history.framesIn(range)) {
    const Frame& frame = *part.frame;
    std::vector<double> wall_s(frame.phase_names.size());
    for (const PhaseSample& sample : frame.phases) wall_s[sample.phase] += sample.wall_s;
    if (wall_s.empty()) continue;
    const QString name = text(frame.phase_names[std::ranges::max_element(wall_s) - wall_s.begin()]);
    if (marks.empty() || marks.back().label != name)
      marks.push_back({std::max(frame.begin_ms, range.from_ms), name, "Most time goes to the phase " + name});
    if (marks.size() > kMostPhaseMarks) return {};
  }
  return marks;
}

// Load balance, communication efficiency and their product.
Plot efficiencyPlot(const History& history, TimeRange range) {
  Plot plot{.x = timeAxis(history.run(), range), .y = {{"Efficiency", "%"}, 0, 100}};
  plot.lines = {
      {"Balance", theme().accent.rgb()}, {"Comm.", theme().warning.rgb()}, {"Product", theme().text.rgb()}};
  const TimeColumns columns(history.series(kUsefulTime, range), range, kEfficiencyPoints);
  for (int column = 0; column < columns.count; ++column) {
    const Efficiency now = efficiencyOver(history, columns[column]).value_or(Efficiency{NAN, NAN});
    plot.lines[0].points.emplace_back(columns[column].middle(), 100 * now.balance);
    plot.lines[1].points.emplace_back(columns[column].middle(), 100 * now.communication);
    plot.lines[2].points.emplace_back(columns[column].middle(), 100 * now.parallel());
  }
  return plot;
}

class TimePanel : public LoadPanel {
 public:
  TimePanel(Session& session, bool is_program)
      : session_(session),
        above_(new TimePlotView(is_program ? "Load of each rank" : "Firing rates beside the load", session)) {
    for (const size_t each :
         is_program ? std::vector{kWaiting, kTransfer, kOffCpu} : std::vector<size_t>{0, 1, 2, 3, 4, 5})
      phase_->addItem(kPhases[each].name, kPhases[each].name);
    connect(phase_, &QComboBox::activated, &session, [&session] {
      session.refreshViews();
      session.publish();
    });
    phases_->setRows(&Focus::rank);
    addBesideTitle(phase_);
    addView(above_, is_program ? 39 : 29);
    addView(phases_, is_program ? 35 : 40);
    addView(efficiency_, is_program ? 28 : 31);
  }

  void showRun() override {
    const RunInfo& run = session_.history()->run();
    above_->setRows(run.is_program                        ? &Focus::rank
                    : groupingFor(run) == Grouping::areas ? &Focus::area
                                                          : nullptr);
  }

  void refresh(const LoadView& view) override {
    const History& history = *session_.history();
    const bool is_program = history.run().is_program;
    const TimeRange range = session_.visible();
    const QRectF room = dataArea({.x = {.labelled = false}}, phases_->rect());
    const RankRows rows = groupRanks(history.run(), view.order, view.costs, view.of_interest, room.height());
    const auto plotRanks = [&](TimePlotView& on, const Phase& part) {
      on.groupRows(rows, [this, &part](const std::vector<uint32_t>& ranks, TimeRange time) {
        return peakRank(*session_.history(), part.peak, ranks, time);
      });
      return phasePlot(history, part, range, rows, room.width() / kLeastColumnWidth, on.scaleTop());
    };

    const QString peak = rows.ranks.size() < history.run().ranks && view.order != RankOrder::around_selected
                             ? "at its peak in each row's ranks."
                             : "at its peak.";
    if (is_program) {
      describe("Load, waiting and efficiency", "Shares of wall time, " + peak + " Drag to diagnose a span.");
    } else {
      describe("Activity, load and efficiency", QString(phase().meaning) + " per model second, " + peak);
    }

    Plot above =
        is_program ? plotRanks(*above_, kPhases[kUseful]) : ratePlot(history, range, above_->scaleTop());
    Plot phases = plotRanks(*phases_, phase());
    Plot efficiency = efficiencyPlot(history, range);
    above.marks = phases.marks = efficiency.marks =
        is_program ? phaseMarks(history, range) : commandMarks(history, range);
    above.mark_lanes = 1;
    above.x.labelled = phases.x.labelled = false;
    above_->setPlot(std::move(above));
    phases_->setPlot(std::move(phases));
    efficiency_->setPlot(std::move(efficiency));
  }

 private:
  const Phase& phase() const {
    return *std::ranges::find_if(kPhases,
                                 [&](const Phase& each) { return phase_->currentText() == each.name; });
  }

  Session& session_;
  QComboBox* phase_ = makeChoice("Phase", "The part of the ranks' time that the middle plot shows.");
  TimePlotView* above_;
  TimePlotView* phases_ = new TimePlotView("Time of each rank", session_);
  TimePlotView* efficiency_ = new TimePlotView("Efficiency over time", session_);
};

}  // namespace

LoadPanel* makeTimePanel(Session& session, bool is_program) { return new TimePanel(session, is_program); }

}  // namespace spikehelm::ui

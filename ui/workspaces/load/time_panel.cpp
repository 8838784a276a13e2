#include <QComboBox>
#include <array>
#include <bit>
#include <cmath>

#include "ui/plot/time_plots.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/load/panels.h"

namespace spikehelm::ui {
namespace {

using enum Metric::Statistic;

constexpr double kLeastRowHeight = 3, kLeastColumnWidth = 3, kEfficiencyPoints = 130;

// The rank that gives a row its value.
uint32_t peakIn(const std::vector<double>& by_rank, uint32_t per_row, uint32_t row) {
  const size_t first = size_t{row} * per_row;
  size_t peak = first;
  for (size_t rank = first; rank < std::min(first + per_row, by_rank.size()); ++rank) {
    if (by_rank[rank] > by_rank[peak]) peak = rank;
  }
  return peak;
}

// A part of the ranks' time.
struct Phase {
  const char *name, *meaning;
  Metric peak;
  ColorMap colors;
};

const std::array<Phase, 5> kPhases = {{{"Useful work",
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
                                        ColorMap::ice}}};

// How many neighbouring ranks must share a row for rows to be a few pixels high.
uint32_t ranksPerRow(uint32_t ranks, double height) {
  const double rows = std::max(8.0, std::floor(height / kLeastRowHeight));
  return std::bit_ceil(static_cast<uint32_t>(std::ceil(ranks / rows)));
}

// Each cell is the peak of its frames and ranks.
Plot phasePlot(const History& history, const Phase& phase, TimeRange range, uint32_t per_row, double columns,
               double previous_top) {
  const Axis rows = Axis::of(per_row == 1 ? "Rank" : "Ranks", rankNames(history.run().ranks, per_row));
  Plot plot = metricPlot(history, phase.peak, range, columns, rows, [&](const std::vector<double>& by_rank) {
    std::vector<double> by_row(rows.categories.size());
    for (uint32_t row = 0; row < by_row.size(); ++row) by_row[row] = by_rank[peakIn(by_rank, per_row, row)];
    return by_row;
  });
  // One hot cell in thousands must stand out from the usual ones, yet not turn them all dark.
  const double top = std::min(typicalPeak(*plot.heatmap, 1), 2 * typicalPeak(*plot.heatmap, 0.98));
  colorBy(plot, {phase.colors, previous_top}, 0.98, top);
  return plot;
}

// Load balance, communication efficiency and their product.
Plot efficiencyPlot(const History& history, TimeRange range) {
  Plot plot{.x = timeAxis(range), .y = {{"Efficiency", "%"}, 0, 100}};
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
  explicit TimePanel(Session& session) : session_(session) {
    for (const Phase& each : kPhases) phase_->addItem(each.name, each.name);
    connect(phase_, &QComboBox::activated, this, &TimePanel::refresh);
    phases_->setRows(&Focus::rank);
    addBesideTitle(phase_);
    addView(rates_, 31);
    addView(phases_, 35);
    addView(efficiency_, 34);
  }

  void showRun() override {
    rates_->setRows(groupingFor(session_.history()->run()) == Grouping::areas ? &Focus::area : nullptr);
  }

  void refresh() override {
    const History& history = *session_.history();
    const TimeRange range = session_.visible();
    const QRectF room = dataArea({.x = {.labelled = false}}, phases_->rect());
    const uint32_t per_row = ranksPerRow(history.run().ranks, room.height());
    phases_->groupRows(per_row, [this, per_row](uint32_t row, TimeRange time) {
      return peakIn(session_.history()->series(phase().peak, time).over(time), per_row, row);
    });

    QString explanation = QString(phase().meaning) + " per model second, at its peak";
    if (per_row > 1) explanation += QString(" among %1 ranks").arg(per_row);
    explanation += '.';
    describe("Activity, load and efficiency", explanation);

    Plot rates = ratePlot(history, range, rates_->scaleTop());
    Plot phases =
        phasePlot(history, phase(), range, per_row, room.width() / kLeastColumnWidth, phases_->scaleTop());
    Plot efficiency = efficiencyPlot(history, range);
    rates.marks = phases.marks = efficiency.marks = commandMarks(history, range);
    rates.mark_lanes = 1;
    rates.x.labelled = phases.x.labelled = false;
    rates_->setPlot(std::move(rates));
    phases_->setPlot(std::move(phases));
    efficiency_->setPlot(std::move(efficiency));
  }

 private:
  const Phase& phase() const { return kPhases[phase_->currentIndex()]; }

  Session& session_;
  QComboBox* phase_ = makeChoice("Phase", "The part of the ranks' time that the middle plot shows.");
  TimePlotView* rates_ = new TimePlotView("Firing rates beside the load", session_);
  TimePlotView* phases_ = new TimePlotView("Time of each rank", session_);
  TimePlotView* efficiency_ = new TimePlotView("Efficiency over time", session_);
};

}  // namespace

LoadPanel* makeTimePanel(Session& session) { return new TimePanel(session); }

}  // namespace spikehelm::ui

#include "ui/workspaces/experiment/network_page.h"

#include <QComboBox>

#include "ui/plot/activity/figures.h"
#include "ui/plot/marks.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/neuron_panels.h"
#include "ui/widgets/saving.h"
#include "ui/workspaces/experiment/editor.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kLeftMargin = 58, kRightMargin = 64;
constexpr int kLeastLanes = 2, kMostLanes = 4, kShortName = 5;

void giveLanes(Plot& plot, int least) {
  const bool has_flags = std::ranges::any_of(plot.marks, [](const Mark& mark) { return !mark.until; });
  plot.mark_lanes = std::clamp(lanesOfBands(plot) + (has_flags ? 1 : 0), least, kMostLanes);
}

// The plots share the lanes of the top one and the axis of the bottom one. Commands that change no spike,
// such as a pause, would only crowd the bands.
CaptionedPlot aligned(CaptionedPlot figure, double left_margin, bool is_top, bool is_bottom) {
  Plot& plot = figure.plot;
  std::erase_if(plot.marks, [](const Mark& mark) { return mark.populations.empty() && !mark.is_problem; });
  plot.left_margin = left_margin;
  plot.right_margin = kRightMargin;
  plot.mark_lanes = 0;
  if (is_top) giveLanes(plot, kLeastLanes);
  plot.x.labelled = is_bottom;
  return figure;
}

// A plot that is saved alone needs its own axis and labels.
void completeWhenSaved(const PlotPanel& panel) {
  onSaving(panel.panel, [view = panel.view, on_show = Plot()](bool saving) mutable {
    if (!saving) return view->setPlot(std::exchange(on_show, {}));
    Plot whole = on_show = view->plot();
    giveLanes(whole, 0);
    whole.x.labelled = true;
    view->setPlot(std::move(whole));
  });
}

class NetworkPage : public Page {
 public:
  explicit NetworkPage(Session& session)
      : Page("Network", session),
        neurons_(session, "Raster", "Potentials"),
        rates_(new TimePlotView("Population rates", session)),
        editor_(session, *this) {
    for (const PlotPanel* each : {&neurons_.raster, &neurons_.potentials, &rates_}) {
      each->panel->putHeaderOnOneLine();
      completeWhenSaved(*each);
    }
    connect(bin_, &QComboBox::activated, &session, &Session::refreshViews);
    rates_.panel->addBesideTitle(bin_);
    dockPanels(
        this,
        across({down({{neurons_.raster.panel, 43}, {neurons_.potentials.panel, 23}, {rates_.panel, 34}}, 49),
                down({{editor_.matrixPanel(), 56}, {spectrum_.panel, 44}}, 27),
                {editor_.controlsPanel(), 24}}));
  }

  void showRun() override {
    bin_->clear();
    bin_->addItem("Bin: auto", 0.0);
    for (const double bins : {1, 2, 5, 10, 20, 50, 100}) {
      const double ms = bins * session().history()->run().bin_ms;
      bin_->addItem("Bin: " + formatDuration(ms), ms);
    }
    editor_.showRun();
  }

  void refresh(const activity::Scope& scope) override {
    const History& history = *session().history();
    const TimeRange range = session().visible();
    CaptionedPlot raster = neurons_.rasterFigure(scope);
    const bool has_long_names =
        std::ranges::any_of(scope.names, [](const QString& name) { return name.size() > kShortName; });
    const double margin = has_long_names ? raster.plot.left_margin : kLeftMargin;
    neurons_.raster.show(aligned(std::move(raster), margin, true, false));
    neurons_.potentials.show(aligned(neurons_.chosenProbeFigure(), margin, false, false));
    CaptionedPlot rates =
        activity::populationTraces(history, scope, range, rates_.top(), bin_->currentData().toDouble());
    rates.title = "Rates in " + scope.name + scope.remark;
    rates_.show(aligned(std::move(rates), margin, !neurons_.raster.view->plot().note.isEmpty(), true));
    CaptionedPlot spectrum = activity::powerSpectrum(history, scope, range);
    // The panel is narrow, and would otherwise get too few ticks to read a frequency.
    if (Axis& hz = spectrum.plot.x; hz.logarithmic)
      hz.ticks = decadeTicks(hz.low, hz.high, hz.high < 1e4 ? 5 : 3);
    spectrum_.show(std::move(spectrum));
    editor_.refresh(scope);
  }

 private:
  NeuronPanels neurons_;
  PlotPanel rates_, spectrum_{new PlotView("Spectrum")};
  QComboBox* bin_ = makeChoice("Rate bin", "The model time over which each point of the rates is counted.");
  Editor editor_;
};

}  // namespace

Page* makeNetworkPage(Session& session) { return new NetworkPage(session); }

}  // namespace spikehelm::ui::experiment

#include "ui/workspaces/activity/pages.h"

#include <QCheckBox>
#include <QComboBox>

#include "ui/store/selection.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/neuron_panels.h"
#include "ui/workspaces/activity/column_view.h"
#include "ui/workspaces/activity/figures.h"

namespace spikehelm::ui::activity {
namespace {

std::optional<uint32_t> rowUnder(const Mapping& map, QPointF point) {
  return map.plot.note.isEmpty() && point.x() <= map.area.right() ? map.rowAt(point.y()) : std::nullopt;
}

// Each row stands for an area or a population. A click selects its area, and its context menu stimulates it.
class RowView : public PlotView {
 public:
  // The column is empty on a row's label, and if the x axis has no categories.
  using TargetOf = std::function<std::optional<Target>(size_t row, std::optional<size_t> column)>;

  RowView(const QString& name, Session& session, Stimulator& stimulator, TargetOf target_of)
      : PlotView(name), session_(session), target_of_(std::move(target_of)) {
    stimulator.addContextMenuTo(this, [this](QPointF point) { return targetAt(point); });
  }

  void setPlot(Plot plot) override {
    const bool has_areas = session_.history()->run().areas.size() > 1;
    const std::vector<uint32_t> held = areasOfSelectedRank(session_);
    for (uint32_t row = 0; has_areas && row < plot.y.categories.size(); ++row) {
      const std::optional<Target> target = target_of_(row, std::nullopt);
      if (target && target->area == session_.focus().area) plot.selected_row = row;
      if (target && std::ranges::binary_search(held, target->area)) plot.related_rows.push_back(row);
    }
    PlotView::setPlot(std::move(plot));
  }

 private:
  std::optional<Target> targetAt(QPointF point) const {
    const std::optional<size_t> row = rowUnder(mapping(), point);
    return row ? target_of_(*row, mapping().columnAt(point.x())) : std::nullopt;
  }

  void clickAt(QPointF point) override {
    if (const std::optional<Target> target = targetAt(point)) session_.toggleArea(target->area);
  }

  Session& session_;
  TargetOf target_of_;
};

Target targetOfGroup(const RunInfo& run, size_t group) {
  const auto index = static_cast<uint32_t>(group);
  return groupingFor(run) == Grouping::areas ? Target{index, {}} : Target{0, index};
}

class CortexPage : public Page {
 public:
  CortexPage(Session& session, Stimulator& stimulator)
      : Page("Cortex", session),
        columns_(new ColumnView([&session](Target target) { session.toggleArea(target.area); })),
        map_(new RowView("Rate map", session, stimulator,
                         [this, &session](size_t row, std::optional<size_t> kind) {
                           return table_.targetAt(session.history()->run(), row, kind);
                         })) {
    stimulator.addContextMenuTo(columns_, [this](QPointF point) { return columns_->targetAt(point); });
    for (const double ms : {20, 50, 200, 1000, 5000})
      average_->addItem("Over " + formatDuration(ms), QString::number(ms));
    average_->setCurrentIndex(2);
    connect(average_, &QComboBox::activated, this, [&session] { session.refreshViews(); });
    nameControl(animate_, "Animate pulses",
                "Moves the pulses while model time passes. Drawing takes processor time, which ranks on this "
                "machine may miss.");
    animate_->setChecked(true);
    columns_panel_->addView(columns_);
    columns_panel_->addBesideTitle(animate_);
    map_.panel->addBesideTitle(average_);
    dockPanels(this, across({{columns_panel_, 55}, {map_.panel, 45}}));
  }

  void showRun() override {
    table_ = layerTable(session().history()->run());
    columns_->setRun(session().history()->run(), table_);
  }

  void refresh(const Scope& /*scope*/) override {
    const History& history = *session().history();
    const double now_ms = session().cursorMs();
    const double span_ms = std::max(average_->currentData().toDouble(), 2 * history.run().bin_ms);
    const TimeRange range{std::max(history.kept().from_ms, now_ms - span_ms), now_ms};
    std::vector<double> rates = history.rates(Grouping::populations, range);
    const ColorScale scale = rateScale(rates);
    map_.show({"Rates by area and layer",
               describeRange(range) + ". Black is 0 to 0.1; hatched has no neurons.",
               rateMap(table_, rates, scale)});
    columns_panel_->describe(
        session().focus().cursor_ms ? "The cortex at the cursor" : "The cortex now",
        table_.areas.size() > 1
            ? "A column for each area, a disc for each layer. Pulses show the source's rate."
            : "A disc for each layer, divided among its populations.");
    animate_->setVisible(columns_->hasPulses());
    if (std::exchange(shown_ms_, now_ms) != now_ms && animate_->isChecked()) columns_->keepMoving();
    columns_->setRates(std::move(rates), scale, session().focus().area);
    if (table_.areas.size() > 1) columns_->setRings(std::nullopt, areasOfSelectedRank(session()));
  }

 private:
  LayerTable table_;
  ColumnView* columns_;
  PlotPanel map_;
  Panel* columns_panel_ = new Panel;
  QComboBox* average_ =
      makeChoice("Averaging", "How much model time before the cursor the rates are taken over.");
  QCheckBox* animate_ = new QCheckBox("Animate");
  double shown_ms_ = 0;
};

class RatesPage : public Page {
 public:
  explicit RatesPage(Session& session)
      : Page("Rates", session),
        area_(new TimePlotView("Rate traces", session)),
        populations_(new TimePlotView("Population traces", session)) {
    dockPanels(this, down({{area_.panel, 45}, {populations_.panel, 55}}));
  }

  void refresh(const Scope& scope) override {
    area_.show(areaTraces(*session().history(), scope, session().visible(), area_.top()));
    populations_.show(populationTraces(*session().history(), scope, session().visible(), populations_.top()));
  }

 private:
  PlotPanel area_, populations_;
};

class SpikesPage : public Page {
 public:
  SpikesPage(Session& session, Stimulator& stimulator)
      : Page("Spikes", session), neurons_(session, "Spike raster", "Membrane potentials") {
    RasterView* view = neurons_.raster_view;
    stimulator.addContextMenuTo(view, [view, &session](QPointF point) -> std::optional<Target> {
      const std::optional<uint32_t> population = view->populationAt(point);
      if (!population) return std::nullopt;
      return Target{session.history()->run().populations[*population].area, population};
    });
    dockPanels(this, down({{neurons_.raster.panel, 55}, {neurons_.potentials.panel, 45}}));
  }

  void refresh(const Scope& scope) override {
    neurons_.raster.show(neurons_.rasterFigure(scope));
    neurons_.showAllProbes();
  }

 private:
  NeuronPanels neurons_;
};

class StatisticsPage : public Page {
 public:
  explicit StatisticsPage(Session& session) : Page("Statistics", session) {
    dockPanels(this, down({across({{rates_.panel}, {intervals_.panel}}),
                           across({{variation_.panel}, {synchrony_.panel}})}));
  }

  void refresh(const Scope& scope) override {
    const TrainSample sample = sampleTrains(*session().history(), scope, session().visible());
    rates_.show(rateDistribution(sample, scope, rates_.top()));
    intervals_.show(intervalDistribution(sample, scope, intervals_.top()));
    variation_.show(variationDistribution(sample, scope, variation_.top()));
    synchrony_.show(synchronyBars(sample, scope, synchrony_.top()));
  }

 private:
  PlotPanel rates_{new PlotView("Rate distribution")}, intervals_{new PlotView("Interval distribution")};
  PlotPanel variation_{new PlotView("CV distribution")}, synchrony_{new PlotView("Synchrony")};
};

class RhythmsPage : public Page {
 public:
  RhythmsPage(Session& session, Stimulator& stimulator)
      : Page("Rhythms", session),
        correlation_(new RowView("Correlation", session, stimulator,
                                 [&session](size_t row, std::optional<size_t> /*column*/) {
                                   return targetOfGroup(session.history()->run(), row);
                                 })) {
    dockPanels(this, across({{spectrum_.panel, 46}, {correlation_.panel, 54}}));
  }

  void refresh(const Scope& scope) override {
    spectrum_.show(powerSpectrum(*session().history(), scope, session().visible()));
    correlation_.show(correlationMatrix(*session().history(), session().visible()));
  }

 private:
  PlotPanel spectrum_{new PlotView("Power spectrum")}, correlation_;
};

class ResponsePage : public Page {
 public:
  ResponsePage(Session& session, Stimulator& stimulator)
      : Page("Response", session),
        latencies_(new RowView("Response latency", session, stimulator, targets())),
        course_(new RowView("Response course", session, stimulator, targets())) {
    dockPanels(this, across({{latencies_.panel}, {course_.panel}}));
  }

  void refresh(const Scope& /*scope*/) override {
    ResponseFigures figures = responseFigures(*session().history(), session().cursorMs());
    groups_ = std::move(figures.groups);
    latencies_.show(std::move(figures.latencies));
    course_.show(std::move(figures.course));
  }

 private:
  RowView::TargetOf targets() {
    return [this](size_t row, std::optional<size_t> /*column*/) {
      return targetOfGroup(session().history()->run(), groups_[row]);
    };
  }

  std::vector<uint32_t> groups_;
  PlotPanel latencies_, course_;
};

}  // namespace

std::vector<Page*> makePages(Session& session, Stimulator& stimulator) {
  return {new CortexPage(session, stimulator),  new RatesPage(session),
          new SpikesPage(session, stimulator),  new StatisticsPage(session),
          new RhythmsPage(session, stimulator), new ResponsePage(session, stimulator)};
}

}  // namespace spikehelm::ui::activity

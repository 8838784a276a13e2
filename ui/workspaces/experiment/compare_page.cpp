#include "ui/workspaces/experiment/compare_page.h"

#include <QComboBox>
#include <cmath>

#include "ui/plot/activity/figures.h"
#include "ui/scene/cortex_view.h"
#include "ui/store/selection.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/experiment/branch_tree.h"
#include "ui/workspaces/experiment/compare_controls.h"
#include "ui/workspaces/experiment/compare_figures.h"
#include "ui/workspaces/experiment/divergence_table.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr double kShareBeforeFork = 0.15;
constexpr int kWholeScope = -1, kEachPopulation = -2;  // beside the populations' own numbers
enum Rows { kAreas, kOfScope, kAllPopulations };

// Shows the time after the fork that both lines have, in round steps so that the axis seldom moves.
TimeRange suitedRange(const Comparison& comparison, double fork_ms) {
  const TimeRange whole = comparison.whole();
  const double from_ms = std::clamp(fork_ms, whole.from_ms, whole.to_ms),
               both_ms = comparison.common().to_ms - from_ms;
  const double least_ms = 20 * comparison.run().bin_ms;
  const double length =
      both_ms > 0 ? roundUp(std::max(both_ms, least_ms), {1, 1.5, 2, 3, 4, 5, 6, 8}) : whole.length();
  const double to_ms = std::max(std::min(whole.to_ms, from_ms + length), whole.from_ms + least_ms);
  return {std::max(whole.from_ms, from_ms - std::max(kShareBeforeFork * (to_ms - from_ms), least_ms / 2)),
          to_ms};
}

class ComparePage : public Page {
 public:
  explicit ComparePage(Session& session)
      : Page("Compare", session),
        controls_(new CompareControls(session)),
        tree_(new BranchTree(session)),
        rates_(new TimePlotView("Compared rates", session)),
        difference_(new TimePlotView("Difference of rates", session)),
        map_(new TimePlotView("Difference map", session)),
        cortex_(new CortexView([&session](uint32_t group) { toggleGroup(session, group); })),
        table_(new DivergenceTable(std::bind_front(&ComparePage::goTo, this))),
        group_(makeChoice("Compared neurons", "The neurons whose rates are overlaid.")),
        rows_(makeChoice("Rows of the map",
                         "Whether the map has a row for each area or for each population.")) {
    for (QComboBox* box : {group_, rows_})
      connect(box, &QComboBox::activated, &session, &Session::refreshViews);
    connect(&session, &Session::rewound, this, [this] { divergence_ = {}; });

    tree_panel_->addView(tree_);
    rates_panel_->addView(rates_, 6);
    rates_panel_->addView(difference_, 5);
    rates_panel_->addBesideTitle(group_);
    map_panel_->addView(map_);
    map_panel_->addBesideTitle(rows_);
    nameFigure(cortex_panel_, "Difference on the cortex");
    cortex_panel_->addView(cortex_);
    cortex_panel_->addView(no_cortex_);
    table_panel_->addView(table_);
    table_panel_->addView(no_table_);
    dockPanels(this,
               across({down({{rates_panel_, 53}, {map_panel_, 47}}, 48),
                       down({{tree_panel_, 38}, across({{cortex_panel_, 59}, {table_panel_, 41}}, 62)}, 52)}),
               controls_);
  }

  void showRun() override {
    const RunInfo& run = session().history()->run();
    const bool has_areas = groupingFor(run) == Grouping::areas;
    cortex_->setModel(layOut(run));
    frameOf(*cortex_panel_).setVisible(has_areas && !activity::layerTable(run).is_one_circuit);
    controls_->showRun();
    table_->listRun(run);
    rows_->clear();
    if (has_areas) rows_->addItem("Areas", QString::number(kAreas));
    if (hasNestedAreas(run)) rows_->addItem("One area", QString::number(kOfScope));
    rows_->addItem("All populations", QString::number(kAllPopulations));
    rows_->setVisible(hasNestedAreas(run));
    group_->clear();
    divergence_ = {};
  }

  void refresh(const activity::Scope& scope) override {
    const Lines& lines = session().lines();
    const LinePair pair = lines.chosen();
    tree_->refresh();
    tree_panel_->describe("Branches", QString(tree_->scrolls() ? "Scroll for more. " : "") +
                                          "Click a line to make it the reference, or right-click.");
    const History *shown = lines.history(pair.shown), *reference = lines.history(pair.reference);
    const bool has_both = shown != nullptr && reference != nullptr && shown != reference;
    const LineId at_hand = shown != nullptr       ? pair.shown
                           : reference != nullptr ? pair.reference
                                                  : kPresentLine;
    const Comparison comparison(session().history()->run(), *lines.history(at_hand),
                                has_both ? reference : nullptr);
    controls_->refresh(comparison.caveats());

    const double fork_ms = lines.forkOf(pair);
    const TimeRange range = has_both ? session().focus().zoom.value_or(suitedRange(comparison, fork_ms))
                            : at_hand == kPresentLine ? session().visible()
                                                      : session().focus().zoom.value_or(comparison.whole());
    const Compared compared{comparison, range, comparison.rates(range, controls_->binMs()),
                            lines.name(at_hand), lines.name(pair.reference)};
    for (TimePlotView* view : {rates_, difference_, map_}) view->setExtent(comparison.whole());
    showRates(compared, scope);
    if (!has_both) {
      return showAbsence(shown == reference && shown != nullptr
                             ? "There is nothing to compare yet. Click a time in the plot above and press "
                               "“Branch from here”, or compare with a run folder."
                             : lines.whyAbsent(shown == nullptr ? pair.shown : pair.reference));
    }

    if (const std::tuple now(pair, lines.changes()); std::exchange(followed_, now) != now) divergence_ = {};
    const std::vector<OwnCommand> own = comparison.ownCommands();
    divergence_.follow(comparison, fork_ms);
    showMap(compared, scope);
    showCortex(compared);
    table_->refresh(comparison, divergence_,
                    own.empty() ? std::nullopt : std::optional(own[0].outcome->time_ms));
    table_panel_->describe("First differences", "In ms and spikes/s, by bins of " +
                                                    formatDuration(divergence_.resolutionMs()) + '.');
    showEither(table_, no_table_, {});
  }

 private:
  static void showEither(QWidget* view, PlotView* stand_in, const QString& note) {
    view->setVisible(note.isEmpty());
    stand_in->setVisible(!note.isEmpty());
    stand_in->setPlot({.note = note});
  }

  void showAbsence(const QString& why) {
    map_panel_->describe("Where and when they differ", {});
    cortex_panel_->describe("Difference on the cortex", {});
    table_panel_->describe("First differences", {});
    map_->setPlot({.note = why});
    showEither(cortex_, no_cortex_, "This needs two lines.");
    showEither(table_, no_table_, "This needs two lines.");
  }

  static std::vector<NamedGroup> populationsOf(const activity::Scope& scope) {
    std::vector<NamedGroup> groups;
    groups.reserve(scope.populations.size());
    for (size_t i = 0; i < scope.populations.size(); ++i)
      groups.push_back({scope.names[i], {scope.populations[i]}});
    return groups;
  }

  // The list follows the selected area.
  std::vector<NamedGroup> chosenGroups(const activity::Scope& scope) {
    if (std::exchange(listed_, scope.populations) != scope.populations || group_->count() == 0) {
      group_->clear();
      group_->addItem("All neurons", QString::number(kWholeScope));
      group_->addItem("Each population", QString::number(kEachPopulation));
      for (const NamedGroup& one : populationsOf(scope))
        group_->addItem(group_->fontMetrics().elidedText(one.name, Qt::ElideRight, 120),
                        QString::number(one.populations[0]));
    }
    if (const auto wanted = std::exchange(wanted_group_, std::nullopt))
      group_->setCurrentIndex(std::max(0, group_->findData(QString::number(*wanted))));

    const RunInfo& run = session().history()->run();
    const int chosen = group_->currentData().toInt();
    if (chosen == kEachPopulation) return populationsOf(scope);
    if (chosen >= 0) return {groupsOf(run, Grouping::populations)[chosen]};
    if (scope.area) return {groupsOf(run, Grouping::areas)[*scope.area]};
    return {{"Network", scope.populations}};
  }

  void showRates(const Compared& compared, const activity::Scope& scope) {
    const std::vector<NamedGroup> groups = chosenGroups(scope);
    const bool has_both = compared.comparison.hasReference(), several = groups.size() > 1;
    QString explanation = "Bins of " + formatDuration(compared.rates.bin_ms) + '.';
    if (has_both && several) explanation += " Dotted: " + compared.reference_name + '.';
    if (has_both)
      explanation += QString(" Below is “%1” minus “%2”.").arg(compared.shown_name, compared.reference_name);
    rates_panel_->describe(group_->currentData().toInt() >= 0 ? "Rate of " + groups[0].name
                           : several                          ? "Rates in " + scope.name + scope.remark
                                                              : "Rate of " + scope.name,
                           explanation);
    Plot rates = overlaidRates(compared, groups, rates_->plot().y.high);
    Plot difference = differenceTraces(compared, groups, difference_->plot().y.high);
    rates.x.labelled = !has_both;
    difference.marks = rates.marks;
    rates_->setPlot(std::move(rates));
    difference_->setPlot(std::move(difference));
    difference_->setVisible(has_both);
  }

  void showMap(const Compared& compared, const activity::Scope& scope) {
    const RunInfo& run = compared.comparison.run();
    const int rows = rows_->currentData().toInt();
    const Grouping grouping = rows == kAreas ? Grouping::areas : Grouping::populations;
    map_->setRows(rows == kAreas ? &Focus::area : nullptr);
    map_->setPlot(differenceMap(compared, groupNoun(run, grouping),
                                rows == kOfScope ? populationsOf(scope) : groupsOf(run, grouping),
                                divergence_, map_->scaleTop()));
    map_panel_->describe("Where and when they differ" + (rows == kOfScope ? " in " + scope.name : QString()),
                         "Red is faster than the reference. Black ticks are first differences.");
  }

  // Without a cursor it shows the last bin that both lines have.
  void showCortex(const Compared& compared) {
    const ComparedRates& rates = compared.rates;
    const Comparison& comparison = compared.comparison;
    const std::optional<double> cursor_ms = session().focus().cursor_ms;
    const double last_ms = std::floor(comparison.common().to_ms / rates.bin_ms) * rates.bin_ms;
    const double end_ms =
        std::max(1.0, std::ceil(cursor_ms.value_or(last_ms) / rates.bin_ms - 1e-6)) * rates.bin_ms;
    const TimeRange bin{end_ms - rates.bin_ms, end_ms};
    const std::vector<double> difference = comparison.rates(bin, rates.bin_ms).difference.back();
    std::vector<double> values;
    for (const NamedGroup& group : groupsOf(comparison.run(), groupingFor(comparison.run())))
      values.push_back(comparison.meanOf(difference, group.populations));
    const bool is_known = std::ranges::any_of(values, [](double value) { return !std::isnan(value); });
    cortex_panel_->describe(cursor_ms ? "Difference at the cursor" : "Difference at the end",
                            "From " + activity::describeRange(bin) + '.');
    showEither(cortex_, no_cortex_, is_known ? "" : "Only one of the lines has this time.");
    cortex_->setValues(std::move(values), map_->plot().heatmap->scale, kDifference);
    cortex_->setRings(session().focus().area, {});
  }

  void goTo(uint32_t area, std::optional<uint32_t> population, std::optional<double> first_ms) {
    Focus focus = session().focus();
    if (groupingFor(session().history()->run()) == Grouping::areas) focus.area = area;
    if (first_ms) focus.cursor_ms = first_ms;
    wanted_group_ = population ? static_cast<int>(*population) : kWholeScope;
    session().setFocus(focus);
  }

  CompareControls* controls_;
  BranchTree* tree_;
  TimePlotView *rates_, *difference_, *map_;
  CortexView* cortex_;
  DivergenceTable* table_;
  QComboBox *group_, *rows_;
  PlotView *no_cortex_ = new PlotView("Instead of the cortex"),
           *no_table_ = new PlotView("Instead of the table");
  Panel *tree_panel_ = new Panel, *rates_panel_ = new Panel, *map_panel_ = new Panel;
  Panel *cortex_panel_ = new Panel, *table_panel_ = new Panel;
  Group listed_;  // the populations in group_
  std::optional<int> wanted_group_;
  Divergence divergence_;
  std::tuple<LinePair, uint64_t> followed_;
};

}  // namespace

Page* makeComparePage(Session& session) { return new ComparePage(session); }

}  // namespace spikehelm::ui::experiment

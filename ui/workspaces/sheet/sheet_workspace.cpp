#include "ui/workspaces/sheet/sheet_workspace.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QGridLayout>

#include "ui/plot/activity/figures.h"
#include "ui/plot/time_plots.h"
#include "ui/store/periods.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/time_plot_view.h"
#include "ui/workspaces/sheet/figures.h"
#include "ui/workspaces/sheet/sheet_view.h"
#include "ui/workspaces/sheet/spot_panel.h"

namespace spikehelm::ui {
namespace {

using namespace sheet;

constexpr size_t kMostMaps = 4, kMostMarked = 32;
constexpr int kSideBySide = -1;
constexpr double kMarkedWallS = 0.7;  // a short stimulus may begin and end between two refreshes

// A sheet of one cell, such as a pacemaker's, would only take room from the others.
bool hasSeveralCells(const SheetInfo& info) { return info.columns > 1 || info.rows > 1; }

std::vector<MarkedStimulus> stimuliOn(uint32_t population, std::span<const Period> periods, TimeRange shown) {
  std::vector<MarkedStimulus> marked;
  for (auto period = periods.rbegin(); period != periods.rend() && marked.size() < kMostMarked; ++period) {
    if (period->kind != Period::Kind::stimulus || period->outcome == nullptr ||
        !std::ranges::binary_search(period->populations, population))
      continue;
    const std::optional<Command> command = applied_command(*period->outcome);
    if (!command) continue;
    const command::Stimulate setting = stimulus_of(*command);
    marked.push_back({{setting.x, setting.y},
                      setting.radius,
                      setting.rate_hz > 0 ? "Poisson input" : formatValue(setting.current_pa) + " pA",
                      period->time.to_ms <= shown.from_ms || period->time.length() == 0});
  }
  std::reverse(marked.begin(), marked.end());
  return marked;
}

}  // namespace

SheetWorkspace::SheetWorkspace(Session& session)
    : Workspace(session, {"sheets"}),
      grid_(new QGridLayout),
      profile_(new TimePlotView("Profile", session)),
      spot_(new SpotPanel(session)),
      sheets_(makeChoice("Sheets shown", "One spatial population, or the first four side by side.")),
      average_(
          makeChoice("Sheet averaging", "How much model time before the cursor the rates are taken over.")),
      along_(
          makeChoice("Profile axis", "What the rates are plotted against. A wave shows as a slanted line.")) {
  grid_->setContentsMargins({});
  for (size_t place = 0; place < kMostMaps; ++place) {
    SheetView* view = views_.emplace_back(new SheetView);
    view->on_spot = [this, place](QPointF spot, bool stimulates) { chooseSpot(place, spot, stimulates); };
    grid_->addWidget(view, static_cast<int>(place / 2), static_cast<int>(place % 2));
  }
  sheets_->setStyleSheet("combobox-popup: 0");  // a list that scrolls, since there may be hundreds
  sheets_->setMaxVisibleItems(20);
  sheets_->setFixedWidth(110);
  for (const double ms : {2, 5, 10, 20, 50, 200, 1000})
    average_->addItem("Over " + formatDuration(ms), QString::number(ms));
  average_->setCurrentIndex(average_->findData("5"));
  along_->addItems({"By distance", "By x", "By y"});  // in the order of Profile
  connect(sheets_, &QComboBox::activated, this, &SheetWorkspace::arrangeMaps);
  connect(along_, &QComboBox::activated, this, [this] { has_chosen_profile_ = true; });
  for (QComboBox* box : {sheets_, average_, along_})
    connect(box, &QComboBox::activated, &session, &Session::refreshViews);

  nameFigure(maps_, "Map");
  maps_->addView(widgetWith(grid_));
  maps_->addBesideTitle(sheets_);
  maps_->addBesideTitle(average_);
  profile_.panel->addBesideTitle(along_);
  dockPanels(this, across({{maps_, 52}, down({{profile_.panel, 1}, {spot_, 0}}, 48)}));
}

void SheetWorkspace::showRun() {
  const RunInfo& run = session().history()->run();
  sheets_->clear();
  for (int sheet = 0; sheet < std::ssize(run.sheets); ++sheet)
    sheets_->addItem(text(run.populations[run.sheets[sheet].population].name), sheet);
  if (std::ranges::count_if(run.sheets, hasSeveralCells) > 1) sheets_->addItem("Side by side", kSideBySide);
  const auto cells = [](const SheetInfo& each) { return each.columns * each.rows; };
  sheets_->setCurrentIndex(
      static_cast<int>(std::ranges::max_element(run.sheets, {}, cells) - run.sheets.begin()));
  sheets_->setVisible(run.sheets.size() > 1);
  active_ = 0;
  spot_->forgetSheet();
  arrangeMaps();
}

void SheetWorkspace::arrangeMaps() {
  const RunInfo& run = session().history()->run();
  const int chosen = sheets_->currentData().toInt();
  shown_.clear();
  for (int sheet = 0; sheet < std::ssize(run.sheets) && shown_.size() < kMostMaps; ++sheet) {
    if (chosen == kSideBySide ? hasSeveralCells(run.sheets[sheet]) : sheet == chosen) shown_.push_back(sheet);
  }
  if (!shown_.empty() && std::ranges::count(shown_, active_) == 0) active_ = shown_.front();
  for (size_t place = 0; place < views_.size(); ++place) {
    views_[place]->setVisible(place < shown_.size());
    views_[place]->setSheet({}, {}, {});
    nameWidget(views_[place],
               place < shown_.size()
                   ? "Sheet of " + text(run.populations[run.sheets[shown_[place]].population].name)
                   : "Sheet");
  }
}

void SheetWorkspace::chooseSpot(size_t view, QPointF spot, bool stimulates) {
  active_ = shown_[view];
  spot_->setSheet(session().history()->run().sheets[active_]);
  spot_->setSpot(spot);
  if (stimulates) spot_->stimulate();
  session().refreshViews();
}

void SheetWorkspace::refresh() {
  const History& history = *session().history();
  spot_->setSheet(history.run().sheets[active_]);
  // Rings say little until the spot is where something happens.
  if (!has_chosen_profile_ && !along_->view()->isVisible())
    along_->setCurrentIndex(static_cast<int>(spot_->hasSpot() ? Profile::distance : Profile::x));
  refreshMaps();
  profile_.show(profileOverTime(history, active_, static_cast<Profile>(along_->currentIndex()), spot_->spot(),
                                session().visible(), profile_.view->scaleTop()));
}

void SheetWorkspace::refreshMaps() {
  const History& history = *session().history();
  const double now_ms = session().cursorMs(), average_ms = average_->currentData().toDouble();
  const std::vector<Period> periods =
      periodsIn(history, {std::min(session().recent(kMarkedWallS).from_ms, now_ms - average_ms), now_ms});
  const bool has_begun = now_ms > history.kept().from_ms;
  TimeRange counted;
  bool has_empty_cells = false;
  for (size_t place = 0; place < shown_.size(); ++place) {
    const size_t sheet = shown_[place];
    const SheetInfo& info = history.run().sheets[sheet];
    const PopulationInfo& population = history.run().populations[info.population];
    const SheetRates rates = ratesOn(history, sheet, {now_ms - average_ms, now_ms});
    const double peak = std::max(peakRate(history, sheet, session().visible(), average_ms),
                                 typicalPeak({.values = rates.hz}, 0.95));
    const std::optional<Heatmap>& last = views_[place]->plot().heatmap;
    Plot map = rateMap(info, rates, steadyTop(last ? last->scale.top : 0, peak));
    // Before the first step the sheet is drawn all the same, so that it can be clicked.
    counted = rates.time;
    if (has_begun && counted.length() == 0) map.note = "The sheet’s activity at this time was not kept.";
    has_empty_cells =
        has_empty_cells || std::ranges::any_of(rates.hz, [](double hz) { return std::isnan(hz); });
    views_[place]->setSheet(
        info, std::move(map),
        {text(population.name) + ": " + formatCount(static_cast<int64_t>(population.neurons), "neuron") +
             (info.wraps ? ", wrapped" : ""),
         stimuliOn(info.population, periods, rates.time),
         sheet == active_ ? std::optional(spot_->spot()) : std::nullopt,
         spot_->canStimulate(info) ? spot_->radius() : 0});
  }
  QString explanation = has_begun ? "" : "No model time has passed yet.";
  if (counted.length() > 0) {
    explanation = activity::describeRange(counted) +
                  (has_empty_cells ? ". Black is silent; hatched has no neurons." : ". Black is silent.");
  }
  maps_->describe(session().focus().cursor_ms ? "The sheet at the cursor" : "The sheet now", explanation);
}

}  // namespace spikehelm::ui

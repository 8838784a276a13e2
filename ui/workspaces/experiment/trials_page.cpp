#include "ui/workspaces/experiment/trials_page.h"

#include <numeric>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/docks.h"
#include "ui/workspaces/experiment/protocol_panel.h"
#include "ui/workspaces/experiment/psth_view.h"
#include "ui/workspaces/experiment/response_table.h"
#include "ui/workspaces/experiment/trial_choices.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr qsizetype kMostRows = 256;
constexpr size_t kFirstTicked = 8;  // of a model with more rows than histograms

// Says first what is not exact, since the end of the line may be cut.
QString explain(const TrialResults& results) {
  if (results.sets.empty()) return "The mean rate around the trials' onsets, with its standard error.";
  double shift_ms = 0;
  size_t missing = 0;
  for (const TrialResults::Set& set : results.sets) {
    shift_ms = std::max(shift_ms, set.average.shift_ms);
    missing += set.average.given - set.average.counted;
  }
  QString words = "Bins of " + formatDuration(results.sets[0].average.psth.bins().width_ms(0)) + ". ";
  if (shift_ms > 0)
    words += "Onsets are moved up to " + formatDuration(shift_ms) + " back, to the counts' grid. ";
  if (missing > 0) words += "The window lacks " + formatCount(static_cast<int64_t>(missing), "trial") + ". ";
  return words + "Mean and standard error.";
}

class TrialsPage : public Page {
 public:
  explicit TrialsPage(Session& session)
      : Page("Trials", session),
        choices_(new TrialChoices(session)),
        protocol_(new ProtocolPanel(session, [this] { choices_->followNewest(); })),
        table_(new ResponseTable([&session] { session.refreshViews(); })) {
    psth_panel_->addView(psth_);
    table_panel_->addView(table_);
    connect(&session, &Session::rewound, this, [this] { averagers_ = {}; });
    dockPanels(this, across({{protocol_, 20}, {psth_panel_, 49}, {table_panel_, 31}}), choices_);
  }

  void showRun() override {
    choices_->showRun();
    protocol_->showRun();
    averagers_ = {};
    names_.clear();
  }

  void refresh(const activity::Scope& scope) override {
    const RunInfo& run = session().history()->run();
    const bool of_scope = choices_->wantsPopulations() && !populationsAreAreas(run);
    const Grouping grouping = of_scope || populationsAreAreas(run) ? Grouping::populations : Grouping::areas;
    QStringList names;
    if (of_scope) {
      for (const uint32_t p : scope.populations) names << text(run.populations[p].name);
    } else if (grouping == Grouping::populations) {
      for (const PopulationInfo& population : run.populations) names << text(population.name);
    } else {
      names = groupNames(run, grouping);
    }
    const qsizetype all_rows = names.size();
    names = names.mid(0, kMostRows);
    if (std::exchange(names_, names) != names) tickFirstRows();

    const std::vector<SetOnLine> sets = choices_->chosenSets();
    const auto results = std::make_shared<const TrialResults>(resultsOf(sets, grouping));
    table_->setResults(results);
    psth_->setResults(results, table_->ticked(), choices_->afterMs());
    psth_panel_->describe(sets.empty() ? "PSTH" : "PSTH of " + text(sets[0].set->command), explain(*results));
    table_panel_->describe(
        all_rows > kMostRows ? QString("Responses (the first %1)").arg(kMostRows) : "Responses",
        "In spikes/s and ms. Click a row to plot it.");
  }

 private:
  void tickFirstRows() {
    std::vector<size_t> rows(std::cmp_greater(names_.size(), kMostHistograms) ? kFirstTicked : names_.size());
    std::iota(rows.begin(), rows.end(), 0);
    table_->setTicked(std::move(rows));
  }

  TrialResults resultsOf(const std::vector<SetOnLine>& sets, Grouping grouping) {
    TrialResults results{groupNoun(session().history()->run(), grouping), names_};
    results.why_empty = session().canSteer()
                            ? "There are no trials on this line.\nChoose an input and press Start trials."
                            : "There are no trials on this line.";
    // Both sets get the bin of the one that needs the wider.
    double bin_ms = choices_->binMs();
    std::vector<TrialRows> rows;
    for (const SetOnLine& each : sets) {
      const RunInfo& run = each.history->run();
      rows.push_back(trialRows(run, grouping, names_));
      bin_ms =
          std::max(bin_ms, run.dt_ms * binStepsFor(run, rows.back(), choices_->binMs(), each.set->every_ms));
    }
    for (size_t i = 0; i < sets.size(); ++i) {
      const auto& [line, number, history, set, name] = sets[i];
      const bool is_present = line == kPresentLine;
      TrialResults::Set shown{
          name, is_present ? name : session().lines().name(line),
          averagers_[i].average(history->run(), history->trialHistory(), *set,
                                is_present ? 0 : history->latest()->spike_digest, rows[i],
                                binStepsFor(history->run(), rows[i], bin_ms, set->every_ms),
                                is_present ? session().cursorMs() : history->kept().to_ms)};
      for (size_t row = 0; row < rows[i].neurons.size(); ++row)
        shown.responses.push_back(responseOf(shown.average, row));
      results.sets.push_back(std::move(shown));
    }
    return results;
  }

  TrialChoices* choices_;
  ProtocolPanel* protocol_;
  ResponseTable* table_;
  PsthView* psth_ = new PsthView;
  Panel *psth_panel_ = new Panel, *table_panel_ = new Panel;
  QStringList names_;  // of the rows
  std::array<TrialAverager, 2> averagers_;
};

}  // namespace

Page* makeTrialsPage(Session& session) { return new TrialsPage(session); }

}  // namespace spikehelm::ui::experiment

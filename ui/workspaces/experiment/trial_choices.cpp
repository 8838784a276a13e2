#include "ui/workspaces/experiment/trial_choices.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QLabel>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/experiment/trial_average.h"

namespace spikehelm::ui::experiment {
namespace {

constexpr size_t kMostSetsOfLine = 100;
constexpr int kSetListWidth = 170;
constexpr const char* kNoOverlay = "nothing";

// The present line's come first. Another line's set is left out if the two lines share all of it.
std::vector<SetOnLine> setsAtHand(const Session& session) {
  std::vector<SetOnLine> found;
  std::vector<LineId> lines = session.lines().all();
  std::ranges::stable_partition(lines, [](LineId line) { return line == kPresentLine; });
  for (const LineId line : lines) {
    const History* history = line == kPresentLine ? session.history() : session.lines().history(line);
    if (history == nullptr) continue;
    const TrialSets& sets = history->trialHistory().sets();
    const double fork_ms = line == kPresentLine ? -1 : session.lines().forkOf({kPresentLine, line});
    const QString of_line = line == kPresentLine ? QString() : " of " + session.lines().name(line);
    for (auto each = std::prev(sets.end(), std::min(sets.size(), kMostSetsOfLine)); each != sets.end();
         ++each) {
      const auto& [number, set] = *each;
      if (!set.onsets_ms.empty() && set.every_ms > 0 && set.onsets_ms.back() + set.every_ms > fork_ms)
        found.push_back({line, number, history, &set, "Set " + QString::number(number) + of_line});
    }
  }
  return found;
}

void offer(QComboBox* box, QStringList names, const std::vector<SetOnLine>& sets, const QString& chosen) {
  if (box->view()->isVisible()) return;  // the user is choosing
  const auto first = static_cast<int>(names.size());
  for (const SetOnLine& each : sets) names << each.name;
  while (box->count() > names.size()) box->removeItem(box->count() - 1);
  for (int item = 0; item < names.size(); ++item) {
    item < box->count() ? box->setItemText(item, names[item]) : box->addItem(names[item]);
    if (item >= first)
      box->setItemData(item, asTooltip(text(sets[item - first].set->command)), Qt::ToolTipRole);
  }
  box->setCurrentIndex(box->findText(chosen));
  box->setEnabled(!sets.empty());
}

}  // namespace

TrialChoices::TrialChoices(Session& session)
    : session_(session),
      set_(makeChoice("Trial set", "The trials that are averaged.")),
      overlay_(makeChoice("Overlaid set",
                          "A second set: of this line, of a branch, or of the run that is compared.")),
      rows_(
          makeChoice("Trial rows", "Areas are counted in every step, and their populations in wider bins.")),
      bin_(makeChoice("PSTH bin", "The width of the histogram's bins.")),
      span_(makeChoice("PSTH span", "How much time after the onset the histograms show.")) {
  for (QComboBox* box : {set_, overlay_}) box->setFixedWidth(kSetListWidth);
  set_->setPlaceholderText("no set");
  rows_->addItems({"Areas", "Populations of the selected area"});
  for (const double ms : {0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0})
    bin_->addItem(formatDuration(ms), QString::number(ms));
  bin_->setCurrentText("2 ms");
  span_->addItem("the whole period", "inf");
  for (const double ms : {20, 40, 100, 200, 500})
    span_->addItem("the first " + formatDuration(ms), QString::number(ms));
  setLayout(makeRow({makeLabel("Average"), set_, makeLabel("  Overlay"), overlay_, makeLabel("  Bin"), bin_,
                     makeLabel("  Show"), span_, rows_, spacer(1)},
                    6, {4, 0, 0, 0}));

  connect(set_, &QComboBox::textActivated, this, [this](const QString& name) { chosen_set_ = name; });
  connect(overlay_, &QComboBox::textActivated, this, [this](const QString& name) { chosen_overlay_ = name; });
  for (QComboBox* box : {set_, overlay_, rows_, bin_, span_})
    connect(box, &QComboBox::activated, this, [this] { session_.refreshViews(); });
}

void TrialChoices::showRun() {
  const RunInfo& run = session_.history()->run();
  rows_->setVisible(!populationsAreAreas(run));
  rows_->setCurrentIndex(groupingFor(run) == Grouping::populations ? 1 : 0);
  followNewest();
}

void TrialChoices::followNewest() { chosen_set_ = chosen_overlay_ = std::nullopt; }

std::vector<SetOnLine> TrialChoices::chosenSets() {
  const std::vector<SetOnLine> sets = setsAtHand(session_);
  const SetOnLine *first = nullptr, *second = nullptr;
  for (const SetOnLine& each : sets) {
    if (each.line == kPresentLine && (first == nullptr || each.set->begin_ms <= session_.cursorMs()))
      first = &each;
  }
  if (const auto named = std::ranges::find(sets, chosen_set_.value_or(""), &SetOnLine::name);
      named != sets.end())
    first = &*named;
  for (const SetOnLine& each : sets) {
    if (first == nullptr || &each == first) continue;
    if (chosen_overlay_ ? each.name == *chosen_overlay_
                        : each.line == session_.lines().other() && each.number == first->number)
      second = &each;
  }
  offer(set_, {}, sets, first != nullptr ? first->name : QString());
  offer(overlay_, {kNoOverlay}, sets, second != nullptr ? second->name : kNoOverlay);
  if (first == nullptr) return {};
  return second == nullptr ? std::vector{*first} : std::vector{*first, *second};
}

bool TrialChoices::wantsPopulations() const { return rows_->currentIndex() == 1; }

double TrialChoices::binMs() const { return bin_->currentData().toString().toDouble(); }

double TrialChoices::afterMs() const { return span_->currentData().toString().toDouble(); }

}  // namespace spikehelm::ui::experiment

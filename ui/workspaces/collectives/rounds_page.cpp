#include "ui/workspaces/collectives/rounds_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/workspaces/collectives/parts.h"
#include "ui/workspaces/collectives/problem_form.h"

namespace spikehelm::ui {
namespace {

QString entryFor(const Experiment& experiment) {
  const CollectiveSpec& spec = experiment.spec;
  QString words = experiment.title() + ", " + formatBytes(spec.bytes);
  if (has_root(spec.collective)) words += QString(", root %1").arg(spec.root);
  if (reduces(spec.collective)) words += ", " + text(name_of(spec.op));
  return words;
}

// One that takes many rounds, and one that takes few.
std::array<Algorithm, 2> usualPair(Collective collective) {
  if (has_root(collective)) return {Algorithm::linear, Algorithm::binomial};
  if (collective == Collective::alltoall) return {Algorithm::pairwise, Algorithm::bruck};
  return {Algorithm::ring, Algorithm::recursive_doubling};
}

bool subtracts(const ExperimentPtr& experiment) {
  return experiment && experiment->has_run && reduces(experiment->spec.collective) &&
         experiment->spec.op == Operator::subtract;
}

}  // namespace

RoundsPage::RoundsPage(Session& session, const Logbook& logbook)
    : session_(session),
      logbook_(logbook),
      form_(new ProblemForm([this] { showPlan(); })),
      algorithms_{makeList("Left algorithm", "The algorithm on the left."),
                  makeList("Right algorithm", "The algorithm on the right.")},
      shown_{makeList("Left experiment", "Any of this run's experiments, newest first."),
             makeList("Right experiment", "Any of this run's experiments, newest first.")},
      run_(makeAction("Run", "The engine's ranks carry out both, while the simulation waits.",
                      [this] { run(); })),
      comparison_(new Comparison(session)),
      remark_(makeParagraph("Remark", Type::body)) {
  auto* against = new QLabel("and");
  auto* by = new QLabel("by");
  for (QLabel* word : {against, by}) word->setFont(ui::font(Type::body));
  auto* row = new QHBoxLayout;
  for (QWidget* part :
       std::initializer_list<QWidget*>{form_, by, algorithms_[0], against, algorithms_[1], run_})
    row->addWidget(part);
  row->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addLayout(row);
  column->addWidget(remark_);
  column->addWidget(comparison_, 1);

  for (const size_t side : {0, 1}) {
    shown_[side]->setFont(ui::font(Type::control, true));
    shown_[side]->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    comparison_->replaceTitle(side, shown_[side]);
    connect(algorithms_[side], &QComboBox::activated, this, &RoundsPage::showPlan);
    connect(shown_[side], &QComboBox::activated, this, [this, side](int index) {
      Comparison::Pair pair = comparison_->experiments();
      pair[side] = offered_[index];
      present(pair);
    });
  }
  offerAlgorithms();
}

void RoundsPage::showRun() {
  errand_ = {};
  newest_.reset();
  form_->setRanks(session_.history()->run().ranks);
  showPlan();
}

void RoundsPage::refresh() {
  const bool ended = errand_.follow(session_);
  const std::deque<ExperimentPtr>& all = logbook_.experiments();
  if (!errand_.isUnderWay() && !all.empty() && all.back() != newest_) {
    showNewest();
  } else if (ended) {
    present(comparison_->experiments());
  }
  run_->setEnabled(session_.canSteer() && !errand_.isUnderWay());
  run_->setText(errand_.isUnderWay() ? "Running…" : "Run");
  comparison_->followFocus();
}

CollectiveSpec RoundsPage::chosenSpec(size_t side) const {
  return form_->spec(algorithms_for(form_->collective()).at(algorithms_[side]->currentIndex()));
}

void RoundsPage::offerAlgorithms() {
  const Collective collective = form_->collective();
  if (std::exchange(algorithms_for_, collective) == collective) return;
  for (const size_t side : {0, 1}) {
    QComboBox* box = algorithms_[side];
    box->clear();
    for (const Algorithm each : algorithms_for(collective))
      box->addItem(text(name_of(each)), text(name_of(each)));
    box->setCurrentText(text(name_of(usualPair(collective)[side])));
  }
}

void RoundsPage::showPlan() {
  offerAlgorithms();
  if (session_.history() == nullptr) return;
  if (!errand_.isUnderWay()) errand_ = {};
  const uint32_t ranks = session_.history()->run().ranks;
  present({planExperiment(chosenSpec(0), ranks), planExperiment(chosenSpec(1), ranks)});
}

void RoundsPage::showNewest() {
  const std::deque<ExperimentPtr>& all = logbook_.experiments();
  newest_ = all.back();
  const bool paired = all.size() > 1 && all[all.size() - 2]->spec.collective == newest_->spec.collective;
  present(paired ? Comparison::Pair{all[all.size() - 2], newest_} : Comparison::Pair{newest_, nullptr});
}

void RoundsPage::present(const Comparison::Pair& pair) {
  comparison_->setExperiments(pair);
  offered_.assign(logbook_.experiments().rbegin(), logbook_.experiments().rend());
  for (const size_t side : {0, 1}) {
    QComboBox* box = shown_[side];
    box->clear();
    box->setPlaceholderText(pair[side] ? entryFor(*pair[side]) : "Choose an experiment");
    for (const ExperimentPtr& each : offered_) box->addItem(entryFor(*each), entryFor(*each));
    const auto place = std::ranges::find(offered_, pair[side]);
    box->setCurrentIndex(place == offered_.end() ? -1 : static_cast<int>(place - offered_.begin()));
  }
  if (!errand_.problem().isEmpty()) return say(remark_, errand_.problem(), theme().problem);
  say(remark_,
      subtracts(pair[0]) || subtracts(pair[1]) ? "Each algorithm sets its own brackets, and (a − b) − c is "
                                                 "not a − (b − c). So a reduction needs an "
                                                 "associative operator."
                                               : "",
      theme().warning);
}

void RoundsPage::run() {
  showPlan();
  errand_.start(session_, {to_text(chosenSpec(0)), to_text(chosenSpec(1))});
  refresh();
}

}  // namespace spikehelm::ui

#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include "ui/store/memory_wording.h"
#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/collectives/experiment_log.h"
#include "ui/workspaces/collectives/laboratory_page.h"
#include "ui/workspaces/collectives/problem_form.h"
#include "ui/workspaces/collectives/scalable_controls.h"
#include "ui/workspaces/collectives/side_by_side_rounds.h"

namespace spikehelm::ui {
namespace {

constexpr const char* kWhyResultsDiffer =
    "Each algorithm sets its own brackets, and (a − b) − c is not a − (b − c). So a reduction needs an "
    "associative operator.";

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
  if (collective == Collective::allgather || collective == Collective::allreduce)
    return {Algorithm::ring, Algorithm::recursive_doubling};
  return {algorithms_for(collective).front(), algorithms_for(collective).back()};
}

bool subtracts(const ExperimentPtr& experiment) {
  return experiment && reduces(experiment->spec.collective) && experiment->spec.op == Operator::subtract;
}

class RoundsPage : public LaboratoryPage {
 public:
  RoundsPage(Session& session, const ExperimentLog& log) : LaboratoryPage(session), log_(log) {
    QLayout* controls =
        makeRow({form_, makeLabel("by"), algorithms_[0], makeLabel("and"), algorithms_[1], run_, spacer()});
    setLayout(makeColumn({controls, remark_, {rounds_, 1}}));

    for (const size_t side : {0, 1}) {
      shown_[side]->setFont(ui::font(Type::control, true));
      shown_[side]->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
      rounds_->replaceTitle(side, shown_[side]);
      connect(algorithms_[side], &QComboBox::activated, this, &RoundsPage::showPlan);
      connect(shown_[side], &QComboBox::activated, this, [this, side](int index) {
        SideBySideRounds::Pair pair = rounds_->experiments();
        pair[side] = offered_[index];
        present(pair);
      });
    }
    for (QComboBox* box : algorithms_) box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    offerAlgorithms();
  }

  void showRun() override {
    batch_ = {};
    newest_.reset();
    form_->setRanks(session_.history()->run().ranks);
    showPlan();
  }

  void refresh() override {
    const bool ended = batch_.follow(session_);
    const std::deque<ExperimentPtr>& all = log_.experiments();
    if (!batch_.isUnderWay() && !all.empty() && all.back() != newest_) {
      showNewest();
    } else if (ended) {
      present(rounds_->experiments());
    }
    run_->setEnabled(session_.canSteer() && !batch_.isUnderWay());
    run_->setText(batch_.isUnderWay() ? "Running…" : "Run");
    rounds_->followFocus();
  }

 private:
  CollectiveSpec chosenSpec(size_t side) const {
    return form_->spec(algorithms_for(form_->collective()).at(algorithms_[side]->currentIndex()));
  }

  void offerAlgorithms() {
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

  void showPlan() {
    offerAlgorithms();
    if (session_.history() == nullptr) return;
    if (!batch_.isUnderWay()) batch_ = {};
    const uint32_t ranks = session_.history()->run().ranks;
    present({scheduledExperiment(chosenSpec(0), ranks), scheduledExperiment(chosenSpec(1), ranks)});
  }

  void showNewest() {
    const std::deque<ExperimentPtr>& all = log_.experiments();
    newest_ = all.back();
    const bool paired = all.size() > 1 && all[all.size() - 2]->spec.collective == newest_->spec.collective;
    present(paired ? SideBySideRounds::Pair{all[all.size() - 2], newest_}
                   : SideBySideRounds::Pair{newest_, nullptr});
  }

  void present(const SideBySideRounds::Pair& pair) {
    rounds_->setExperiments(pair);
    offered_.assign(log_.experiments().rbegin(), log_.experiments().rend());
    for (const size_t side : {0, 1}) {
      QComboBox* box = shown_[side];
      box->clear();
      box->setPlaceholderText(pair[side] ? entryFor(*pair[side]) : "Choose an experiment");
      for (const ExperimentPtr& each : offered_) box->addItem(entryFor(*each), entryFor(*each));
      const auto place = std::ranges::find(offered_, pair[side]);
      box->setCurrentIndex(place == offered_.end() ? -1 : static_cast<int>(place - offered_.begin()));
    }
    if (!batch_.problem().isEmpty()) return setParagraph(remark_, batch_.problem(), theme().problem);
    setParagraph(remark_, subtracts(pair[0]) || subtracts(pair[1]) ? kWhyResultsDiffer : "", theme().warning);
  }

  void run() {
    showPlan();
    batch_.start(session_, {to_text(chosenSpec(0)), to_text(chosenSpec(1))});
    refresh();
  }

  const ExperimentLog& log_;
  ExperimentPtr newest_;                // as of the last look at the log
  std::vector<ExperimentPtr> offered_;  // in the order of the lists of experiments
  std::optional<Collective> algorithms_for_;
  ProblemForm* form_ = new ProblemForm([this] { showPlan(); });
  std::array<QComboBox*, 2> algorithms_ = {makeChoice("Left algorithm", "The algorithm on the left."),
                                           makeChoice("Right algorithm", "The algorithm on the right.")};
  std::array<QComboBox*, 2> shown_ = {
      makeChoice("Left experiment", "Any of this run's experiments, newest first."),
      makeChoice("Right experiment", "Any of this run's experiments, newest first.")};
  QPushButton* run_ =
      makeAction("Run", "The engine's ranks carry out both, while the simulation waits.", [this] { run(); });
  SideBySideRounds* rounds_ = new SideBySideRounds(session_);
  QLabel* remark_ = makeParagraph("Remark", Type::body);
};

}  // namespace

LaboratoryPage* makeRoundsPage(Session& session, const ExperimentLog& log) {
  return new RoundsPage(session, log);
}

}  // namespace spikehelm::ui

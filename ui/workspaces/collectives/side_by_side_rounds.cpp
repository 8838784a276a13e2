#include "ui/workspaces/collectives/side_by_side_rounds.h"

#include <QLabel>
#include <QPushButton>
#include <QShortcut>
#include <QSlider>

#include "ui/store/session.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/figure_menu.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/collectives/round_view.h"
#include "ui/workspaces/collectives/scalable_controls.h"
#include "ui/workspaces/collectives/slides.h"

namespace spikehelm::ui {

SideBySideRounds::SideBySideRounds(Session& session)
    : session_(session),
      round_(new QSlider(Qt::Horizontal)),
      position_(new QLabel),
      key_(makeParagraph("Key", Type::tick)) {
  const auto select = [&session](uint32_t rank) { session.toggleRank(rank); };
  QBoxLayout* cards = makeRow({}, 8);
  for (const int side : {0, 1}) {
    auto* card = new Card;
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    views_[side] = new RoundView(side == 0 ? "Left rounds" : "Right rounds", select);
    nameFigure(card, views_[side]->objectName());
    sides_[side] = makeColumn({{views_[side], 1}}, 3, {10, 6, 10, 6});
    card->setLayout(sides_[side]);
    cards->addWidget(card, 1);
  }
  stepper_ = makeStepper();
  setLayout(makeColumn({{cards, 1}, key_, stepper_}, 4));

  connect(round_, &QSlider::valueChanged, this, &SideBySideRounds::showRound);
  connect(&player_, &QTimer::timeout, this, [this] {
    round_->setValue(round_->value() + 1);
    if (round_->value() == round_->maximum()) setPlaying(false);
    flight_.setDuration(player_.interval() / 2);
    flight_.start();
  });
  flight_.setStartValue(0.0);
  flight_.setEndValue(1.0);
  connect(&flight_, &QVariantAnimation::valueChanged, this, [this](const QVariant& progress) {
    for (RoundView* view : views_) view->setProgress(progress.toDouble());
  });
  showRound();
}

QWidget* SideBySideRounds::makeStepper() {
  nameControl(round_, "Round");
  nameControl(position_, "Position");
  round_->setRange(0, 0);
  play_ =
      makeAction("Play", "Goes through the rounds by itself.", [this] { setPlaying(!player_.isActive()); });
  QPushButton* back = makeAction("Back", "One round back (Left, or Page Up).", [this] { stepBy(-1); });
  QPushButton* next = makeAction("Next", "One round on (Right, or Page Down).", [this] { stepBy(1); });
  save_ = makeAction("Save…", "As a PDF with a page for each round, or as an animation.", [this] {
    askForFile(*this, "rounds", {{"PDF slides", ".pdf"}, {"GIF animation", ".gif"}}, 0,
               [this](const auto& file) { save(file); });
  });
  QWidget* stepper = widgetWith(makeRow({back, next, play_, {round_, 1}, position_, save_}));

  const auto addKey = [&](Qt::Key key, int rounds, const QString& which) {
    auto* shortcut = new QShortcut(QKeySequence(key), stepper, [this, rounds] { stepBy(rounds); });
    shortcut->setWhatsThis("Collectives: " + which + " round");
  };
  // A lecturer's remote control sends Page Up and Page Down.
  for (const Qt::Key key : {Qt::Key_Left, Qt::Key_PageUp}) addKey(key, -1, "previous");
  for (const Qt::Key key : {Qt::Key_Right, Qt::Key_PageDown}) addKey(key, 1, "next");
  constexpr int kAll = 1 << 20;
  addKey(Qt::Key_Home, -kAll, "first");
  addKey(Qt::Key_End, kAll, "last");
  return stepper;
}

void SideBySideRounds::setExperiments(const Pair& pair) {
  if (pair == pair_) return;
  pair_ = pair;
  setPlaying(false);
  const QSignalBlocker quiet(round_);
  round_->setMaximum(std::max(pair[0] ? pair[0]->rounds : 0, pair[1] ? pair[1]->rounds : 0));
  const bool deadlocks = pair[0] && pair[0]->own && !pair[0]->own->cycle.empty();
  round_->setValue(deadlocks ? static_cast<int>(pair[0]->rounds) : 1);
  showRound();
}

std::vector<ExperimentPtr> SideBySideRounds::shown() const {
  std::vector<ExperimentPtr> shown(pair_.begin(), pair_.end());
  std::erase(shown, nullptr);
  return shown;
}

void SideBySideRounds::save(const std::filesystem::path& file) {
  checkSlides(shown(), file);
  save_->setEnabled(false);
  saver_ = std::jthread([this, file, experiments = shown()] {
    QString problem;
    try {
      saveSlides(experiments, file);
    } catch (const std::exception& error) {
      problem = error.what();
    }
    QMetaObject::invokeMethod(this, [this, problem] {
      save_->setEnabled(true);
      if (!problem.isEmpty()) showProblem(*window(), "Not saved", problem);
    });
  });
}

void SideBySideRounds::replaceTitle(size_t side, QWidget* widget) { sides_[side]->insertWidget(0, widget); }

void SideBySideRounds::followFocus() {
  if (std::exchange(selected_rank_, session_.focus().rank) != session_.focus().rank) showRound();
}

void SideBySideRounds::hideEvent(QHideEvent* /*event*/) { setPlaying(false); }

void SideBySideRounds::stepBy(int rounds) {
  setPlaying(false);
  round_->setValue(round_->value() + rounds);
}

void SideBySideRounds::setPlaying(bool playing) {
  play_->setText(playing ? "Hold" : "Play");
  if (!playing) return player_.stop();
  if (round_->value() == round_->maximum()) round_->setValue(0);
  player_.start(std::clamp(15'000 / std::max(round_->maximum(), 1), 250, 1200));
}

void SideBySideRounds::showRound() {
  flight_.stop();
  for (const int side : {0, 1}) {
    RoundFigure figure =
        pair_[side] ? roundFigure(*pair_[side], round_->value(), selected_rank_) : RoundFigure{.note = note_};
    if (sides_[side]->count() > 1) figure.title.clear();
    views_[side]->setFigure(std::move(figure));
  }
  setParagraph(key_, colorKey(shown()), theme().muted);
  stepper_->setEnabled(round_->maximum() > 0);
  position_->setVisible(round_->maximum() > 0);
  // Figure spaces keep its width, or the slider would move under the mouse.
  const QString last = QString::number(round_->maximum());
  position_->setText(
      QString("Round %1 of %2").arg(round_->value(), last.size(), 10, QChar(0x2007)).arg(last));
}

}  // namespace spikehelm::ui

#include "ui/workspaces/collectives/lesson_page.h"

#include <QButtonGroup>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/store/session.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/collectives/scalable_controls.h"
#include "ui/workspaces/collectives/side_by_side_rounds.h"

namespace spikehelm::ui {
namespace {

constexpr int kMostChoices = 4;

}  // namespace

LessonPage::LessonPage(Session& session)
    : LaboratoryPage(session),
      chooser_(makeTabs("Lesson")),
      title_(makeParagraph("Lesson title", Type::title, true)),
      story_(makeParagraph("Story")),
      question_(makeParagraph("Question", Type::control, true)),
      verdict_(makeParagraph("Verdict", Type::control, true)),
      evidence_(makeParagraph("Evidence")),
      moral_(makeParagraph("Moral")),
      choices_(new QButtonGroup(this)),
      run_(makeAction("Run it", "Choose a prediction first. The engine's ranks then settle it.",
                      [this] { run(); })),
      again_(makeAction("Again", "Starts this lesson afresh.", [this] { showRun(); })),
      next_(makeAction("Next lesson", {}, [this] { open(number() + 1); })),
      figures_(new QStackedWidget),
      rounds_(new SideBySideRounds(session)) {
  for (const char* title : kLessonTitles)
    chooser_->setTabToolTip(chooser_->addTab(QString::number(chooser_->count() + 1)), title);
  figures_->addWidget(rounds_);
  figures_->addWidget(makePlots());
  figures_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  setLayout(makeRow({{makeText(), 34}, {figures_, 66}}, 8));
  connect(chooser_, &QTabBar::currentChanged, this, &LessonPage::showRun);
  connect(choices_, &QButtonGroup::idClicked, this, &LessonPage::showText);
}

QWidget* LessonPage::makeText() {
  auto* card = new Card;
  card->setObjectName("Lesson text");
  card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  QBoxLayout* column = makeColumn({title_, story_, question_}, 8, {12, 8, 12, 8});
  card->setLayout(column);
  for (int index = 0; index < kMostChoices; ++index) {
    auto* choice = new QPushButton;
    choice->setObjectName(QString("Choice %1").arg(index + 1));
    choice->setProperty("answer", true);  // for the style sheet
    choice->setFont(ui::font(Type::control));
    choice->setCheckable(true);
    choices_->addButton(choice, index);
    column->addWidget(choice);
  }
  for (QLabel* paragraph : {verdict_, evidence_, moral_}) column->addWidget(paragraph);
  column->addLayout(makeRow({run_, again_, next_}));
  column->addStretch();
  return card;
}

QWidget* LessonPage::makePlots() {
  auto* card = new Card;
  nameFigure(card, "Plots");
  auto* column = new QVBoxLayout(card);
  for (size_t i = 0; i < plots_.size(); ++i) {
    plot_titles_[i] = makeParagraph({}, Type::title, true);
    plots_[i] = new PlotView(QString("Lesson plot %1").arg(i + 1));
    column->addWidget(plot_titles_[i]);
    column->addWidget(plots_[i], 1);
  }
  return card;
}

QWidget* LessonPage::chooser() const { return chooser_; }

int LessonPage::number() const { return chooser_->currentIndex() + 1; }

void LessonPage::open(int number) {
  const QSignalBlocker quiet(chooser_);
  chooser_->setCurrentIndex(number - 1);
  showRun();
}

void LessonPage::showRun() {
  batch_ = {};
  finding_.reset();
  problem_.clear();
  choices_->setExclusive(false);
  for (QAbstractButton* choice : choices_->buttons()) choice->setChecked(false);
  choices_->setExclusive(true);
  has_begun_ = session_.latest() != nullptr;
  if (!has_begun_) return;
  if (session_.history()->run().ranks < 2) {
    lesson_ = {.story = "The lessons need two ranks or more. “spikehelm lesson” starts 16."};
  } else {
    lesson_ = makeLesson(number(), *session_.history());
  }
  showFigures(lesson_.before);
  showText();
}

void LessonPage::refresh() {
  if (!has_begun_) showRun();
  if (batch_.follow(session_)) conclude();
  rounds_->followFocus();
  showText();
}

void LessonPage::run() {
  problem_.clear();
  // It is made again, as its last commands restore the engine's present settings.
  lesson_ = makeLesson(number(), *session_.history());
  batch_.start(session_, lesson_.commands);
  showText();
}

void LessonPage::conclude() try {
  problem_ = batch_.problem();
  if (!problem_.isEmpty()) return;
  finding_ = lesson_.evaluate(batch_.answers(), *session_.history());
  showFigures(finding_->figures);
} catch (const std::runtime_error& error) {
  problem_ = QString::fromUtf8(error.what());
}

void LessonPage::showText() {
  const int predicted = choices_->checkedId();
  const bool open_to_choice = !finding_ && !batch_.isUnderWay();
  setParagraph(title_, QString("%1. %2").arg(number()).arg(kLessonTitles[number() - 1]), theme().accent);
  setParagraph(story_, finding_ ? QString() : lesson_.story);
  setParagraph(question_, lesson_.question);
  for (int index = 0; index < kMostChoices; ++index) {
    QAbstractButton* choice = choices_->button(index);
    choice->setText(lesson_.choices.value(index));
    choice->setVisible(index < lesson_.choices.size() && (open_to_choice || index == predicted));
  }

  if (finding_ && finding_->answer == predicted) {
    setParagraph(verdict_, "As you predicted.", theme().good);
  } else if (finding_) {
    setParagraph(verdict_, "The run says: " + lesson_.choices.value(finding_->answer, "None of these") + '.',
                 theme().warning);
  } else if (!problem_.isEmpty()) {
    setParagraph(verdict_, problem_, theme().problem);
  } else if (batch_.isUnderWay()) {
    setParagraph(verdict_, "The ranks are at work…", theme().muted);
  } else if (session_.isLive() && session_.watchOnly()) {
    setParagraph(verdict_, "This window only watches, so it cannot run a lesson.", theme().warning);
  } else {
    setParagraph(verdict_, session_.isLive() ? "" : "A lesson needs a running engine.", theme().warning);
  }
  setParagraph(evidence_, finding_ ? finding_->evidence : QString());
  setParagraph(moral_, finding_ ? lesson_.moral : QString(), theme().muted);

  run_->setVisible(!finding_ && !lesson_.commands.empty());
  run_->setEnabled(open_to_choice && predicted >= 0 && session_.canSteer());
  run_->setText(predicted >= 0 ? "Run it" : "Predict, then run it");
  again_->setVisible(finding_.has_value());
  next_->setVisible(finding_ && number() < kLessonCount);
}

void LessonPage::showFigures(const LessonFigures& figures) {
  rounds_->setExperiments(figures.rounds);
  figures_->setCurrentIndex(figures.rounds[0] ? 0 : 1);
  for (size_t i = 0; i < plots_.size(); ++i) {
    const bool used = i < figures.plots.size();
    setParagraph(plot_titles_[i], used ? figures.plots[i].first : QString());
    plots_[i]->setVisible(used);
    if (used) plots_[i]->setPlot(figures.plots[i].second);
  }
}

}  // namespace spikehelm::ui

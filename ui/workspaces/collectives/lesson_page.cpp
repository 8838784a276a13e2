#include "ui/workspaces/collectives/lesson_page.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/store/session.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/collectives/comparison.h"
#include "ui/workspaces/collectives/parts.h"

namespace spikehelm::ui {
namespace {

constexpr int kMostChoices = 4;

}  // namespace

LessonPage::LessonPage(Session& session)
    : session_(session),
      chooser_(new QTabBar),
      title_(makeParagraph("Lesson title", Type::title, true)),
      story_(makeParagraph("Story")),
      question_(makeParagraph("Question", Type::control, true)),
      verdict_(makeParagraph("Verdict", Type::control, true)),
      evidence_(makeParagraph("Evidence")),
      moral_(makeParagraph("Moral")),
      choices_(new QButtonGroup(this)),
      run_(makeAction("Run it", "Choose a prediction first. The engine's ranks then settle it.",
                      [this] { run(); })),
      again_(makeAction("Again", "Starts this lesson afresh.", [this] { begin(); })),
      next_(makeAction("Next lesson", {}, [this] { open(number() + 1); })),
      exhibits_(new QStackedWidget),
      comparison_(new Comparison(session)) {
  introduce(chooser_, "Lesson");
  chooser_->setDrawBase(false);
  chooser_->setUsesScrollButtons(false);
  for (const char* title : kLessonTitles)
    chooser_->setTabToolTip(chooser_->addTab(QString::number(chooser_->count() + 1)), title);
  exhibits_->addWidget(comparison_);
  exhibits_->addWidget(makePlots());
  exhibits_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(8);
  row->addWidget(makeText(), 34);
  row->addWidget(exhibits_, 66);
  connect(chooser_, &QTabBar::currentChanged, this, &LessonPage::begin);
  connect(choices_, &QButtonGroup::idClicked, this, &LessonPage::showText);
}

QWidget* LessonPage::makeText() {
  auto* card = new Card;
  card->setObjectName("Lesson text");
  card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* column = new QVBoxLayout(card);
  column->setContentsMargins(12, 8, 12, 8);
  column->setSpacing(8);
  for (QLabel* paragraph : {title_, story_, question_}) column->addWidget(paragraph);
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
  auto* buttons = new QHBoxLayout;
  for (QPushButton* button : {run_, again_, next_}) buttons->addWidget(button);
  column->addLayout(buttons);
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
  begin();
}

void LessonPage::showRun() { begin(); }

void LessonPage::begin() {
  errand_ = {};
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
  showExhibit(lesson_.before);
  showText();
}

void LessonPage::refresh() {
  if (!has_begun_) begin();
  if (errand_.follow(session_)) conclude();
  comparison_->followFocus();
  showText();
}

void LessonPage::run() {
  problem_.clear();
  lesson_ = makeLesson(number(), *session_.history());  // it puts the engine back as it is now
  errand_.start(session_, lesson_.commands);
  showText();
}

void LessonPage::conclude() try {
  problem_ = errand_.problem();
  if (!problem_.isEmpty()) return;
  finding_ = lesson_.judge(errand_.answers(), *session_.history());
  showExhibit(finding_->exhibit);
} catch (const std::runtime_error& error) {
  problem_ = QString::fromUtf8(error.what());
}

void LessonPage::showText() {
  const int predicted = choices_->checkedId();
  const bool open_to_choice = !finding_ && !errand_.isUnderWay();
  say(title_, QString("%1. %2").arg(number()).arg(kLessonTitles[number() - 1]), theme().accent);
  say(story_, finding_ ? QString() : lesson_.story);
  say(question_, lesson_.question);
  for (int index = 0; index < kMostChoices; ++index) {
    QAbstractButton* choice = choices_->button(index);
    choice->setText(lesson_.choices.value(index));
    choice->setVisible(index < lesson_.choices.size() && (open_to_choice || index == predicted));
  }

  if (finding_ && finding_->answer == predicted) {
    say(verdict_, "As you predicted.", theme().good);
  } else if (finding_) {
    say(verdict_, "The run says: " + lesson_.choices.value(finding_->answer, "None of these") + '.',
        theme().warning);
  } else if (!problem_.isEmpty()) {
    say(verdict_, problem_, theme().problem);
  } else if (errand_.isUnderWay()) {
    say(verdict_, "The ranks are at work…", theme().muted);
  } else if (session_.isLive() && session_.watchOnly()) {
    say(verdict_, "This window only watches, so it cannot run a lesson.", theme().warning);
  } else {
    say(verdict_, session_.isLive() ? "" : "A lesson needs a running engine.", theme().warning);
  }
  say(evidence_, finding_ ? finding_->evidence : QString());
  say(moral_, finding_ ? lesson_.moral : QString(), theme().muted);

  run_->setVisible(!finding_ && !lesson_.commands.empty());
  run_->setEnabled(open_to_choice && predicted >= 0 && session_.canSteer());
  run_->setText(predicted >= 0 ? "Run it" : "Predict, then run it");
  again_->setVisible(finding_.has_value());
  next_->setVisible(finding_ && number() < kLessonCount);
}

void LessonPage::showExhibit(const Exhibit& exhibit) {
  comparison_->setExperiments(exhibit.rounds);
  exhibits_->setCurrentIndex(exhibit.rounds[0] ? 0 : 1);
  for (size_t i = 0; i < plots_.size(); ++i) {
    const bool used = i < exhibit.plots.size();
    say(plot_titles_[i], used ? exhibit.plots[i].first : QString());
    plots_[i]->setVisible(used);
    if (used) plots_[i]->setPlot(exhibit.plots[i].second);
  }
}

}  // namespace spikehelm::ui

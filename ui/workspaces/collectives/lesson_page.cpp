#include "ui/workspaces/collectives/lesson_page.h"

#include <QButtonGroup>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>

#include "ui/store/session.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/widgets/plot_view.h"
#include "ui/workspaces/collectives/scalable_controls.h"
#include "ui/workspaces/collectives/side_by_side_rounds.h"

namespace spikehelm::ui {

LessonPage::LessonPage(Session& session)
    : LaboratoryPage(session),
      chooser_(makeChoice("Lesson", "The lessons of this course.")),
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
  chooser_->setMaxVisibleItems(16);
  chooser_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  setCourse(builtInLessons());
  figures_->addWidget(rounds_);
  figures_->addWidget(makePlots());
  figures_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  setLayout(makeRow({{makeText(), 34}, {figures_, 66}}, 8));
  connect(chooser_, &QComboBox::currentIndexChanged, this, &LessonPage::showRun);
  connect(choices_, &QButtonGroup::idClicked, this, &LessonPage::showText);
}

QWidget* LessonPage::makeText() {
  auto* card = new Card;
  card->setObjectName("Lesson text");
  QBoxLayout* column = makeColumn({title_, story_, question_}, 8, {12, 8, 12, 8});
  card->setLayout(column);
  for (int index = 0; index < static_cast<int>(kMostChoices); ++index) {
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
  // A lecturer's own text may be of any length.
  auto* area = new QScrollArea;
  nameWidget(area, "Lesson scroll area");
  area->setFrameShape(QFrame::NoFrame);
  area->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  area->setWidgetResizable(true);
  area->setWidget(card);
  return area;
}

QWidget* LessonPage::makePlots() {
  auto* card = new Card;
  nameFigure(card, "Plots");
  auto* column = new QVBoxLayout(card);
  for (size_t i = 0; i < plots_.size(); ++i) {
    plot_titles_[i] = makeParagraph({}, Type::title, true);
    plots_[i] = new PlotView(QString("Lesson plot %1").arg(i + 1));
    plot_remarks_[i] = makeParagraph({}, Type::tick);
    column->addWidget(plot_titles_[i]);
    column->addWidget(plot_remarks_[i]);
    column->addWidget(plots_[i], 1);
  }
  return card;
}

QWidget* LessonPage::chooser() const { return chooser_; }

void LessonPage::setCourse(std::vector<LessonFile> course) {
  const QSignalBlocker quiet(chooser_);
  course_ = std::move(course);
  chooser_->clear();
  for (const LessonFile& lesson : course_)
    chooser_->addItem(QString::number(chooser_->count() + 1) + ". " + lesson.title, chooser_->count() + 1);
}

int LessonPage::number() const { return chooser_->currentIndex() + 1; }

void LessonPage::open(int number) {
  const QSignalBlocker quiet(chooser_);
  chooser_->setCurrentIndex(number - 1);
  showRun();
}

bool LessonPage::prepare() try {
  if (session_.history()->run().ranks < 2)
    refuse("The lessons need two ranks or more. “spikehelm lesson” starts 16.");
  lesson_ = makeLesson(course_.at(number() - 1), *session_.history());
  return true;
} catch (const InputError& error) {
  lesson_ = {};
  problem_ = QString::fromUtf8(error.what());
  return false;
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
  prepare();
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
  if (prepare()) {
    batch_.start(session_, lesson_.commands);
    if (lesson_.commands.empty()) conclude();  // all of it is modelled
  }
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
  setParagraph(title_, chooser_->currentText(), theme().accent);
  setParagraph(story_, finding_ ? QString() : lesson_.story);
  setParagraph(question_, lesson_.question);
  for (int index = 0; index < static_cast<int>(kMostChoices); ++index) {
    QAbstractButton* choice = choices_->button(index);
    choice->setText(lesson_.choices.value(index).replace('&', "&&"));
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
  setParagraph(moral_, finding_ ? finding_->moral : QString(), theme().muted);

  run_->setVisible(!finding_ && !lesson_.choices.empty());
  run_->setEnabled(open_to_choice && predicted >= 0 && session_.canSteer());
  run_->setText(predicted >= 0 ? "Run it" : "Predict, then run it");
  again_->setVisible(finding_.has_value());
  next_->setVisible(finding_ && number() < chooser_->count());
}

void LessonPage::showFigures(const LessonFigures& figures) {
  rounds_->setExperiments(figures.rounds);
  figures_->setCurrentIndex(figures.rounds[0] ? 0 : 1);
  for (size_t i = 0; i < plots_.size(); ++i) {
    const bool used = i < figures.plots.size();
    setParagraph(plot_titles_[i], used ? figures.plots[i].title : QString());
    setParagraph(plot_remarks_[i], used ? figures.plots[i].explanation : QString(), theme().muted);
    plots_[i]->setVisible(used);
    if (used) plots_[i]->setPlot(figures.plots[i].plot);
  }
}

}  // namespace spikehelm::ui

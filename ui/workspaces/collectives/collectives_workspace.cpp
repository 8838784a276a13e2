#include "ui/workspaces/collectives/collectives_workspace.h"

#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/store/session.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/collectives/lesson_page.h"
#include "ui/workspaces/collectives/scalable_controls.h"

namespace spikehelm::ui {
namespace {

constexpr const char* kName = "Collectives workspace";
constexpr const char* kIsOn = "isOn";

}  // namespace

CollectivesWorkspace::CollectivesWorkspace(Session& session)
    : Workspace(session, {"memory_level|messages|cycle"}),
      tabs_(makeTabs("Pages")),
      pages_(new QStackedWidget),
      lessons_(new LessonPage(session)),
      present_(makeAction("Present", "Fills the window, with large text (F5). F11 fills the screen.",
                          [this] { emit presentingRequested(!present_->property(kIsOn).toBool()); })) {
  setObjectName(kName);
  const auto add = [this](const char* title, LaboratoryPage* added) {
    added->setObjectName(title);
    pages_->addWidget(added);
    tabs_->addTab(title);
  };
  add("Rounds", makeRoundsPage(session, log_));
  add("What a message costs", makeCostPage(session, log_));
  add("Crossovers", makeCrossoverPage(session, log_));
  add("Lessons", lessons_);
  add("This program", makeProgramPage(session));
  for (const auto& [index, prefix] : {std::pair(3, "Lesson "), std::pair(4, "Program ")}) {
    for (QWidget* part : page(index).findChildren<QWidget*>()) {
      if (!figureName(*part).isEmpty()) nameFigure(part, prefix + figureName(*part).toLower());
    }
  }
  tabs_->setTabVisible(tabs_->count() - 1, false);

  setLayout(makeColumn({makeRow({tabs_, {lessons_->chooser(), 1}, spacer(), present_}), {pages_, 1}}));
  pages_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  lessons_->chooser()->hide();

  connect(tabs_, &QTabBar::currentChanged, this, [this, &session](int index) {
    pages_->setCurrentIndex(index);
    lessons_->chooser()->setVisible(pages_->currentWidget() == lessons_);
    if (session.latest() != nullptr) refresh();
  });
  connect(pages_, &QStackedWidget::currentChanged, tabs_, &QTabBar::setCurrentIndex);
  connect(this, &Workspace::presentingChanged, this, [this](bool presenting) {
    present_->setProperty(kIsOn, presenting);
    present_->setText(presenting ? "Leave (Esc)" : "Present");
  });
}

CollectivesWorkspace& CollectivesWorkspace::in(QWidget& window) {
  return dynamic_cast<CollectivesWorkspace&>(*window.findChild<QWidget*>(kName));
}

LessonPage& CollectivesWorkspace::openLesson(int number, std::vector<LessonFile> course) {
  if (!course.empty()) lessons_->setCourse(std::move(course));
  tabs_->setCurrentIndex(pages_->indexOf(lessons_));
  lessons_->open(number);
  return *lessons_;
}

LaboratoryPage& CollectivesWorkspace::page(int index) const {
  return *static_cast<LaboratoryPage*>(pages_->widget(index));
}

void CollectivesWorkspace::showRun() {
  log_ = {};
  // A program has the last page alone, and an engine all the others.
  const bool is_program = session().history()->run().is_program;
  const int last = tabs_->count() - 1;
  for (int index = last; index >= 0; --index) tabs_->setTabVisible(index, (index == last) == is_program);
  if (is_program) tabs_->setCurrentIndex(last);
  for (int index = 0; index < pages_->count(); ++index) page(index).showRun();
}

void CollectivesWorkspace::refresh() {
  log_.follow(*session().history());
  page(pages_->currentIndex()).refresh();
}

// The pages are made to fit 1280x720 at one and a half times the usual size, and 1024x768 at 1.375 times.
double CollectivesWorkspace::magnificationIn(QSize window) const {
  return std::min(window.width() / 740.0, window.height() / 480.0);
}

}  // namespace spikehelm::ui

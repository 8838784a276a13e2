#include "ui/workspaces/collectives/collectives_workspace.h"

#include <QPushButton>
#include <QShortcut>
#include <QStackedWidget>
#include <QTabBar>
#include <cmath>

#include "ui/store/session.h"
#include "ui/widgets/canvas.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/panel.h"
#include "ui/workspaces/collectives/lesson_page.h"
#include "ui/workspaces/collectives/scalable_controls.h"

namespace spikehelm::ui {
namespace {

constexpr const char* kName = "Collectives workspace";

// Sets the size of all text and figures within a widget, as a multiple of the size that they were made with.
void magnify(QWidget& root, double factor) {
  constexpr const char* kUsualSize = "usualPixelSize";
  const QList<QWidget*> widgets = root.findChildren<QWidget*>();
  // All are noted before any changes, as a child may inherit its font.
  for (QWidget* widget : widgets) {
    if (!widget->property(kUsualSize).isValid())
      widget->setProperty(kUsualSize, widget->fontInfo().pixelSize());
  }
  for (QWidget* widget : widgets) {
    QFont larger = widget->font();
    larger.setPixelSize(qRound(factor * widget->property(kUsualSize).toInt()));
    widget->setFont(larger);
    if (auto* line = dynamic_cast<TextLine*>(widget)) line->setFixedHeight(line->fontMetrics().height() + 2);
    if (auto* canvas = dynamic_cast<Canvas*>(widget)) canvas->setMagnification(factor);
  }
}

}  // namespace

CollectivesWorkspace::CollectivesWorkspace(Session& session)
    : Workspace(session, {"memory_level"}),
      tabs_(makeTabs("Pages")),
      pages_(new QStackedWidget),
      lessons_(new LessonPage(session)),
      present_(makeAction("Present", "Fills the window, with large text (F5). F11 fills the screen.",
                          [this] { togglePresenting(); })) {
  setObjectName(kName);
  const auto add = [this](const char* title, LaboratoryPage* added) {
    added->setObjectName(title);
    pages_->addWidget(added);
    tabs_->addTab(title);
  };
  add("Rounds", makeRoundsPage(session, log_));
  add("What a message costs", makeCostPage(session, log_));
  add("Lessons", lessons_);
  for (QWidget* part : lessons_->findChildren<QWidget*>()) {
    if (!figureName(*part).isEmpty()) nameFigure(part, "Lesson " + figureName(*part).toLower());
  }

  setLayout(makeColumn({makeRow({tabs_, lessons_->chooser(), spacer(), present_}), {pages_, 1}}));
  pages_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  lessons_->chooser()->hide();

  connect(tabs_, &QTabBar::currentChanged, this, [this, &session](int index) {
    pages_->setCurrentIndex(index);
    lessons_->chooser()->setVisible(pages_->currentWidget() == lessons_);
    if (session.latest() != nullptr) refresh();
  });
  connect(pages_, &QStackedWidget::currentChanged, tabs_, &QTabBar::setCurrentIndex);
  (new QShortcut(QKeySequence(Qt::Key_F5), this, [this] {
    togglePresenting();
  }))->setWhatsThis("Collectives: presenter mode");
}

CollectivesWorkspace& CollectivesWorkspace::in(QWidget& window) {
  return dynamic_cast<CollectivesWorkspace&>(*window.findChild<QWidget*>(kName));
}

LessonPage& CollectivesWorkspace::openLesson(int number) {
  tabs_->setCurrentIndex(pages_->indexOf(lessons_));
  lessons_->open(number);
  return *lessons_;
}

LaboratoryPage& CollectivesWorkspace::page(int index) const {
  return *static_cast<LaboratoryPage*>(pages_->widget(index));
}

void CollectivesWorkspace::showRun() {
  log_ = {};
  for (int index = 0; index < pages_->count(); ++index) page(index).showRun();
}

void CollectivesWorkspace::refresh() {
  log_.follow(*session().history());
  page(pages_->currentIndex()).refresh();
}

void CollectivesWorkspace::togglePresenting() { emit presentingRequested(!presenting_); }

void CollectivesWorkspace::setPresenting(bool presenting) {
  presenting_ = presenting;
  present_->setText(presenting ? "Leave (Esc)" : "Present");
  suitTextToRoom();
}

void CollectivesWorkspace::resizeEvent(QResizeEvent* /*event*/) { suitTextToRoom(); }

// The pages are made to fit 1280x720 at one and a half times the usual size.
void CollectivesWorkspace::suitTextToRoom() {
  const double room = std::min(window()->width() / 1280.0, window()->height() / 720.0);
  const double wanted = presenting_ ? std::floor(12 * room) / 8 : 1;
  if (std::exchange(magnification_, wanted) != wanted) magnify(*this, wanted);
}

}  // namespace spikehelm::ui

#include "ui/workspaces/activity/activity_workspace.h"

#include <QComboBox>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/workspaces/activity/alarm_controls.h"

namespace spikehelm::ui {

ActivityWorkspace::ActivityWorkspace(Session& session)
    : Workspace(session, {"populations"}),
      stimulator_(session, this, [this] { showResponse(); }),
      pages_(activity::makePages(session, stimulator_)),
      stack_(new QStackedWidget),
      area_(
          makeChoice("Selected area", "The area that the traces, the raster and the statistics are about.")) {
  for (activity::Page* page : pages_) stack_->addWidget(page);
  setLayout(makeColumn({makeStrip(), {stack_, 1}}, 6));
}

QLayout* ActivityWorkspace::makeStrip() {
  auto* tabs = new QTabBar;
  nameControl(tabs, "Activity pages", "The views of the network's activity.");
  tabs->setDrawBase(false);
  tabs->setExpanding(false);
  for (const activity::Page* page : pages_) tabs->addTab(page->title());
  connect(tabs, &QTabBar::currentChanged, stack_, &QStackedWidget::setCurrentIndex);
  connect(stack_, &QStackedWidget::currentChanged, tabs, [this, tabs](int index) {
    tabs->setCurrentIndex(index);
    if (isVisible() && session().latest() != nullptr) refresh();
  });

  area_->setStyleSheet("combobox-popup: 0");  // a list that scrolls, since there may be hundreds
  area_->setMaxVisibleItems(20);
  area_->setFixedWidth(100);
  connect(area_, &QComboBox::activated, this, [this] {
    Focus focus = session().focus();
    focus.area = area_->currentData().isValid() ? std::optional(area_->currentData().toUInt()) : std::nullopt;
    session().setFocus(focus);
  });

  QPushButton* stimulate =
      makeButton("Stimulate…", "Stimulate the selection",
                 "Stimulates this area or one of its populations, and shows the response.");
  stimulate->setEnabled(false);
  connect(&session(), &Session::stateChanged, stimulate,
          [this, stimulate] { stimulate->setEnabled(session().canSteer()); });
  connect(stimulate, &QPushButton::clicked, this, [this, stimulate] {
    const std::optional<uint32_t> area =
        activity::scopeOf(session().history()->run(), session().focus().area).area;
    stimulator_.popUp(area ? std::optional(activity::Target{*area, {}}) : std::nullopt,
                      stimulate->mapToGlobal(stimulate->rect().bottomLeft()));
  });

  QBoxLayout* row = makeRow({tabs, area_, stimulate, spacer(1), activity::makeAlarmControls(session())});
  row->insertSpacing(1, 8);
  return row;
}

void ActivityWorkspace::showRun() {
  const RunInfo& run = session().history()->run();
  area_->clear();
  if (!activity::scopeOf(run, std::nullopt).area) area_->addItem("All");
  for (uint32_t area = 0; area < run.areas.size(); ++area) area_->addItem(text(run.areas[area].name), area);
  for (activity::Page* page : pages_) page->showRun();
}

void ActivityWorkspace::refresh() {
  const activity::Scope scope = activity::scopeOf(session().history()->run(), session().focus().area);
  const int shown = scope.area ? area_->findData(*scope.area) : 0;
  if (shown != area_->currentIndex()) area_->setCurrentIndex(shown);
  pages_[stack_->currentIndex()]->refresh(scope);
}

void ActivityWorkspace::showResponse() {
  session().backToNow();
  stack_->setCurrentWidget(pages_.back());
}

}  // namespace spikehelm::ui

#include "ui/widgets/paged_workspace.h"

#include <QComboBox>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/store/session.h"
#include "ui/store/wording.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace spikehelm::ui {

Page::Page(const QString& title, Session& session) : session_(session) {
  setObjectName(title + " page");
  setProperty("page", title);
}

void PagedWorkspace::setPages(const QString& name, const QString& help, std::vector<Page*> pages,
                              QLayout* controls) {
  pages_ = std::move(pages);
  stack_ = new QStackedWidget;
  auto* tabs = new QTabBar;
  nameControl(tabs, name, help);
  tabs->setDrawBase(false);
  tabs->setExpanding(false);
  for (Page* page : pages_) {
    stack_->addWidget(page);
    tabs->addTab(page->title());
  }
  connect(tabs, &QTabBar::currentChanged, stack_, &QStackedWidget::setCurrentIndex);
  connect(stack_, &QStackedWidget::currentChanged, tabs, [this, tabs](int index) {
    tabs->setCurrentIndex(index);
    if (isVisible() && session().latest() != nullptr) refresh();
  });

  area_ = makeChoice("Selected area", "The area whose populations the plots show.");
  area_->setStyleSheet("combobox-popup: 0");  // a list that scrolls, since there may be hundreds
  area_->setMaxVisibleItems(20);
  area_->setFixedWidth(100);
  connect(area_, &QComboBox::activated, this, [this] {
    Focus focus = session().focus();
    focus.area = area_->currentData().isValid() ? std::optional(area_->currentData().toUInt()) : std::nullopt;
    session().setFocus(focus);
  });

  QBoxLayout* strip = makeRow({tabs, area_, {controls, 1}});
  strip->insertSpacing(1, 8);
  setLayout(makeColumn({strip, {stack_, 1}}, 6));
}

bool PagedWorkspace::isWorking() const { return pages_[stack_->currentIndex()]->isWorking(); }

void PagedWorkspace::showLastPage() { stack_->setCurrentWidget(pages_.back()); }

activity::Scope PagedWorkspace::scope() const {
  return activity::scopeOf(session().history()->run(), session().focus().area);
}

void PagedWorkspace::showRun() {
  const RunInfo& run = session().history()->run();
  area_->clear();
  if (!activity::scopeOf(run, std::nullopt).area) area_->addItem("All");
  for (uint32_t area = 0; area < run.areas.size(); ++area) area_->addItem(text(run.areas[area].name), area);
  for (Page* page : pages_) page->showRun();
}

void PagedWorkspace::refresh() {
  const activity::Scope shown = scope();
  const int index = shown.area ? area_->findData(*shown.area) : 0;
  if (index != area_->currentIndex()) area_->setCurrentIndex(index);
  pages_[stack_->currentIndex()]->refresh(shown);
}

}  // namespace spikehelm::ui

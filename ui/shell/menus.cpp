#include "ui/shell/menus.h"

#include <QAbstractButton>
#include <QDockWidget>
#include <QHeaderView>
#include <QMenuBar>
#include <QShortcut>
#include <QTreeWidget>

#include "ui/plot/theme.h"
#include "ui/shell/main_window.h"
#include "ui/store/preferences.h"
#include "ui/store/session.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/docks.h"
#include "ui/widgets/figure.h"
#include "ui/widgets/figure_menu.h"
#include "ui/widgets/workspace.h"

namespace spikehelm::ui {
namespace {

QMenu* addMenu(MainWindow& window, const QString& title) {
  QMenu* menu = window.menuBar()->addMenu(title);
  menu->setObjectName(menu->menuAction()->iconText() + " menu");
  return menu;
}

QAction* addItem(MainWindow& window, QMenu* menu, const QString& words, const QKeySequence& keys,
                 const std::function<void()>& act) {
  QAction* action = menu->addAction(words);
  action->setObjectName(action->iconText());
  action->setShortcut(keys);
  window.addAction(action);  // so that the keys work while the menu bar is hidden
  QObject::connect(action, &QAction::triggered, &window, act);
  return action;
}

// Lists the keys of the window's actions and named shortcuts, as it finds them.
void showShortcuts(QWidget& window) {
  auto* list = new QTreeWidget;
  nameWidget(list, "Shortcuts");
  list->setHeaderLabels({"Does", "Keys"});
  list->setRootIsDecorated(false);
  list->setAlternatingRowColors(true);
  list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  const auto add = [list](const QString& what, const QKeySequence& keys) {
    if (what.isEmpty() || keys.isEmpty()) return;
    const QString name = keys.toString(QKeySequence::NativeText);
    const QList<QTreeWidgetItem*> same = list->findItems(what, Qt::MatchExactly);
    if (same.isEmpty()) return list->addTopLevelItem(new QTreeWidgetItem({what, name}));
    if (!same[0]->text(1).split(", ").contains(name)) same[0]->setText(1, same[0]->text(1) + ", " + name);
  };
  for (const QAction* action : window.findChildren<QAction*>())
    add(action->iconText().remove(u'…'), action->shortcut());
  for (const QAbstractButton* button : window.findChildren<QAbstractButton*>()) {
    if (!button->text().contains('&'))
      add(button->accessibleName().isEmpty() ? button->text() : button->accessibleName(), button->shortcut());
  }
  for (const QShortcut* shortcut : window.findChildren<QShortcut*>())
    add(shortcut->whatsThis(), shortcut->key());

  showListDialog(window, "Keyboard shortcuts", list, {520, 600});
}

}  // namespace

QMenu* addFileMenu(MainWindow& window, Session& session) {
  QMenu* menu = addMenu(window, "&File");
  QMenu* figures = menu->addMenu("Save &figure");
  figures->setObjectName("Save figure");
  QObject::connect(figures, &QMenu::aboutToShow, &window, [&window, figures] {
    figures->clear();
    for (QWidget* figure : figuresIn(window.workspace())) {
      if (figure->isVisible())
        figures->addAction(figureName(*figure) + "…", figure, [figure] { askToSave(*figure); });
    }
    if (figures->isEmpty()) figures->addAction("None is on show")->setEnabled(false);
  });
  addItem(window, menu, "Save &picture of the window…", QKeySequence("Ctrl+Shift+S"),
          [&window] { askToSavePicture(window); });
  QAction* checkpoint = addItem(window, menu, "Save a chec&kpoint", QKeySequence("Ctrl+K"),
                                [&session] { session.request("checkpoint"); });
  checkpoint->setEnabled(false);
  QObject::connect(&session, &Session::stateChanged, checkpoint,
                   [&session, checkpoint] { checkpoint->setEnabled(session.canSteer()); });
  menu->addSeparator();
  addItem(window, menu, "&Close the window", QKeySequence("Ctrl+Q"), [&window] { window.close(); });
  return menu;
}

void addViewMenu(MainWindow& window, Session& session) {
  QMenu* menu = addMenu(window, "&View");
  QMenu* panels = menu->addMenu("&Panels");
  QAction* reset = addItem(window, menu, "&Reset layout", QKeySequence("Ctrl+0"), [&window] {
    if (DockArea* area = DockArea::in(window.workspace())) area->resetLayout();
  });
  menu->addSeparator();
  QAction* light = addItem(window, menu, "&Light theme", QKeySequence("Ctrl+Shift+T"), [&session] {
    applyTheme(look() == Look::dark ? Look::light : Look::dark);
    writePreference("theme", look() == Look::dark ? "dark" : "light");
    session.refreshViews();  // the 3D views keep their pictures until the next refresh
  });
  light->setCheckable(true);
  addItem(window, menu, "&Full screen", QKeySequence(Qt::Key_F11),
          [&window] { window.setWindowState(window.windowState() ^ Qt::WindowFullScreen); });

  QObject::connect(menu, &QMenu::aboutToShow, &window, [&window, panels, reset, light] {
    light->setChecked(look() == Look::light);
    panels->clear();
    if (const DockArea* area = DockArea::in(window.workspace())) {
      for (const QDockWidget* dock : area->docks()) panels->addAction(dock->toggleViewAction());
    }
    panels->setEnabled(!panels->isEmpty());
    reset->setEnabled(!panels->isEmpty());
  });
  QObject::connect(menu, &QMenu::aboutToHide, reset, [reset] { reset->setEnabled(true); });
}

void addHelpMenu(MainWindow& window) {
  addItem(window, addMenu(window, "&Help"), "&Keyboard shortcuts", QKeySequence(Qt::Key_F1),
          [&window] { showShortcuts(window); });
}

}  // namespace spikehelm::ui

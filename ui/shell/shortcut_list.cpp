#include "ui/shell/shortcut_list.h"

#include <QAbstractButton>
#include <QAction>
#include <QHeaderView>
#include <QShortcut>
#include <QTreeWidget>

#include "ui/widgets/controls.h"
#include "ui/widgets/list_dialog.h"

namespace spikehelm::ui {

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

}  // namespace spikehelm::ui

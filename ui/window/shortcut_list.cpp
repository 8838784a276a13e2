#include "ui/window/shortcut_list.h"

#include <QAbstractButton>
#include <QAction>
#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QShortcut>
#include <QTreeWidget>

namespace spikehelm::ui {

void showShortcuts(QWidget& window) {
  auto* list = new QTreeWidget;
  list->setObjectName("Shortcuts");
  list->setAccessibleName("Shortcuts");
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

  auto* dialog = new QDialog(&window);
  dialog->setWindowTitle("Keyboard shortcuts");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(list);
  column->addWidget(buttons);
  dialog->resize(520, 600);
  dialog->show();
}

}  // namespace spikehelm::ui

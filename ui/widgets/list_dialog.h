#pragma once

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>

namespace spikehelm::ui {

// Shows something to read, with a Close button, and returns at once.
inline void showListDialog(QWidget& window, const QString& title, QWidget* list, QSize size) {
  auto* dialog = new QDialog(&window);
  dialog->setWindowTitle(title);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(list);
  column->addWidget(buttons);
  dialog->resize(size);
  dialog->show();
}

}  // namespace spikehelm::ui

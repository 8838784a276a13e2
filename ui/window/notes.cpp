#include "ui/window/notes.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>

namespace spikehelm::ui {

NoteList::NoteList() {
  setObjectName("Notes");
  setAccessibleName("Notes");
  setReadOnly(true);
  setTabChangesFocus(true);
}

void NoteList::setNotes(const QStringList& notes) {
  QStringList paragraphs;
  for (const QString& note : notes)
    paragraphs << QString("Note %1 of %2: ").arg(paragraphs.size() + 1).arg(notes.size()) + note;
  if (const QString all = paragraphs.join("\n\n"); all != toPlainText()) setPlainText(all);
}

void showNotes(QWidget& window, const QStringList& notes) {
  auto* list = new NoteList;
  list->setNotes(notes);
  auto* dialog = new QDialog(&window);
  dialog->setWindowTitle("Notes on this run");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(list);
  column->addWidget(buttons);
  dialog->resize(640, 320);
  dialog->show();
}

}  // namespace spikehelm::ui

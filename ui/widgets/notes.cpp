#include "ui/widgets/notes.h"

#include "ui/widgets/controls.h"

namespace spikehelm::ui {

NoteList::NoteList() {
  nameWidget(this, "Notes");
  setReadOnly(true);
  setTabChangesFocus(true);
}

void NoteList::setNotes(const QStringList& notes) {
  QStringList paragraphs;
  for (const QString& note : notes)
    paragraphs << QString("Note %1 of %2: ").arg(paragraphs.size() + 1).arg(notes.size()) + note;
  if (const QString all = paragraphs.join("\n\n"); all != toPlainText()) setPlainText(all);
}

}  // namespace spikehelm::ui

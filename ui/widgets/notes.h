// What a model's reader or the engine has to tell the user.
#pragma once

#include <QPlainTextEdit>

namespace spikehelm::ui {

// Every note, whole, as plain text that scrolls and can be copied.
class NoteList : public QPlainTextEdit {
 public:
  NoteList();

  void setNotes(const QStringList& notes);
};

}  // namespace spikehelm::ui

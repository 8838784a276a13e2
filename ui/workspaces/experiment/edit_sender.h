// Sends the controls' edits to the engine, no faster than it answers them.
#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <functional>

#include "ui/store/outcome_cursor.h"
#include "ui/store/session.h"

namespace spikehelm::ui::experiment {

class EditSender : public QObject {
 public:
  // `on_answer` is called whenever a control's edit has been answered or given up.
  EditSender(Session& session, std::function<void()> on_answer);

  // A control sends four edits a second at most, and a new one replaces one that is still unsent. While the
  // user is `dragging`, none is sent unless model time passes at the cursor.
  void send(const QString& control, std::vector<std::string> commands, bool dragging = false);

  bool awaits(const QString& control) const;
  const QString& refusal() const { return refusal_; }  // why the last edit was refused, if it was

 private:
  struct Edit {
    QString control;
    std::vector<std::string> commands;
    bool dragging = false;
  };

  void takeAnswers();
  void sendNext();
  void advance();

  Session& session_;
  std::function<void()> on_answer_;
  OutcomeCursor outcomes_;
  std::deque<Edit> unsent_;
  Edit sent_;       // its commands are those without an answer
  Edit last_drag_;  // the last one that was sent in the middle of a drag
  QString refusal_;
  QElapsedTimer since_sending_, since_waiting_;
  QTimer poll_;
};

}  // namespace spikehelm::ui::experiment

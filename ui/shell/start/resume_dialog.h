// Going on from a checkpoint, in a new run folder.
#pragma once

#include <QStringList>
#include <functional>

class QWidget;

namespace spikehelm::ui {

class Session;

struct ResumeRequest {
  QString checkpoint;  // its absolute path
  int ranks = 1;
  double duration_ms = 0;  // 0 keeps the run's own end
  bool paused = true;
  QString folder;  // absolute; empty for a temporary one

  QStringList runArguments() const;  // after `spikehelm`, without the folder
};

// The checkpoints of a run folder or of a folder that holds some, newest first; or the one file itself.
QStringList checkpointsAt(const QString& path);

// Shows the dialog, and returns at once. `path` fills in its first field.
void askToResume(QWidget& window, const QString& path,
                 const std::function<void(const ResumeRequest&)>& resume);

// It shows itself while the session has a run that has ended and left a checkpoint.
QWidget* makeResumeButton(Session& session, const std::function<void(const QString& folder)>& ask);

}  // namespace spikehelm::ui

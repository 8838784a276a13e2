#pragma once

#include <QObject>

#include "ui/shell/start/attach_dialog.h"

class QAction;
class QMenu;

namespace spikehelm::ui {

// The ways into a run from one window: the top of its File menu, their dialogs, and drops.
class StartMenu : public QObject {
 public:
  // Each opens a window. What they throw is shown to the user.
  struct Handlers {
    std::function<void(const QStringList& arguments, const QString& folder)> start;
    std::function<void(const AttachRequest&)> attach;
    std::function<void(const QString& path)> open;
    EngineFinder find;
  };

  // `program` is the path of `spikehelm`. The window owns this.
  StartMenu(QWidget& window, QMenu& file_menu, QString program, Handlers handlers);

  const QList<QAction*>& actions() const { return actions_; }  // the ways in, but for the recent items
  void resume(const QString& path);                            // asks which checkpoint there, and how

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void newRun(const QString& model_file);
  void attach();
  void openRecording();
  void open(const QString& path);
  void listRecentItems(QMenu& menu);
  bool attempt(const std::function<void()>& work);

  QWidget& window_;
  QString program_;
  Handlers handlers_;
  QList<QAction*> actions_;
};

}  // namespace spikehelm::ui

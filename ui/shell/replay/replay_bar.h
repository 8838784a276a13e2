#pragma once

#include <QToolBar>
#include <functional>

#include "ui/shell/replay/player.h"

class QComboBox;
class QMainWindow;
class QToolButton;

namespace spikehelm::ui {

class Scrubber;
class TextLine;

// Play, scrub and speed, and the selection in words. It moves the cursor, and never steers the engine.
class ReplayBar : public QToolBar {
 public:
  ReplayBar(Session& session, QAction* command_log);

 private:
  QAction* addKey(const QString& name, const char* keys, const std::function<void()>& act);
  QComboBox* makeSpeedChoice();
  void addKeysWithoutButtons();
  void togglePlaying();
  void clearSelection();
  void showState();

  Session& session_;
  Player player_;

  QToolButton *play_ = nullptr, *end_ = nullptr, *clear_ = nullptr;
  Scrubber* scrubber_;
  QComboBox* speed_;
  TextLine *time_, *selection_;
  bool shows_playing_ = false;
};

// Gives a window its bar, and its command log, whose toggle joins the View menu.
void addReplay(QMainWindow& window, Session& session);

}  // namespace spikehelm::ui

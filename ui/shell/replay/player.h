#pragma once

#include <QElapsedTimer>
#include <QTimer>

namespace spikehelm::ui {

class Session;

// Moves the session's cursor on, at a multiple of the pace at which that part of the run went.
class Player : public QObject {
 public:
  explicit Player(Session& session);

  // A live window with no cursor counts as playing.
  bool isPlaying() const;
  void play();  // from the end, it starts again
  void pause();
  void setSpeed(double factor) { speed_ = factor; }

  // Moves the cursor on by so much wall time. At the end a live window follows the run again, and any other
  // stops playing.
  void advance(double wall_s);

 private:
  double pace() const;

  Session& session_;
  double speed_ = 1;
  QTimer ticks_;
  QElapsedTimer since_tick_;
};

}  // namespace spikehelm::ui

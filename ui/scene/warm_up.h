#pragma once

#include <QTimer>
#include <QWidget>

namespace spikehelm::ui {

// Compiles the shaders of a window's 3D views ahead of their first painting. In software each takes tens of
// milliseconds, so they are done one by one, with time for clicks in between.
class SceneWarmUp {
 public:
  explicit SceneWarmUp(QWidget& window);

  void start();  // again whenever the window may have new views
  bool isBusy() const { return timer_.isActive(); }

 private:
  void step();

  QWidget& window_;
  QTimer timer_;
};

}  // namespace spikehelm::ui

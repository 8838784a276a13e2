// The cortex in 3D, drawn by VTK with the shaders in shaders/.
//
// It renders off screen, into an image. One QOpenGLWidget would make Qt compose the whole window with OpenGL,
// which is slow in software, and would tie the window to a driver that may be missing.
#pragma once

#include <QImage>
#include <memory>

#include "ui/cortex/layout.h"
#include "ui/plot/scales.h"

namespace spikehelm::ui {

class CortexScene {
 public:
  CortexScene();
  ~CortexScene();

  // `levels` gives each node's place on the colour map. The image is null without usable OpenGL 3.2.
  QImage render(const CortexLayout& layout, const std::vector<float>& levels, ColorMap map,
                const Orbit& orbit, QSize pixels);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace spikehelm::ui

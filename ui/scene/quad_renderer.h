// Layers of quads in 3D, drawn by VTK with the shaders in shaders/.
//
// It renders off screen, into an image. One QOpenGLWidget would make Qt compose the whole window with OpenGL,
// which is slow in software, and would tie the window to a driver that may be missing.
#pragma once

#include <QImage>
#include <array>
#include <memory>

#include "ui/plot/scales.h"
#include "ui/scene/layout.h"

namespace spikehelm::ui {

// Four corners in a row make a quad. The layer's shader says what `shape` means.
struct Corner {
  QVector3D at;
  std::array<float, 4> shape{};
};

class QuadRenderer {
 public:
  explicit QuadRenderer(const QStringList& shaders);  // a layer for each, from back to front
  ~QuadRenderer();

  void setQuads(size_t layer, const std::vector<Corner>& corners);

  // Uniforms. A colour is the fragment shader's, and the ramp is both shaders'.
  void setVertexNumber(size_t layer, const char* name, float value);
  void setColor(size_t layer, const char* name, const QColor& color);
  void setRamp(size_t layer, ColorMap map);

  QImage render(const Orbit& orbit, QSize pixels);  // null without usable OpenGL 3.2

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace spikehelm::ui

#pragma once

#include "ui/plot/plot.h"
#include "ui/scene/quad_renderer.h"
#include "ui/widgets/canvas.h"

namespace spikehelm::ui {

// Labelled balls coloured by a value: in 3D, or as a flat map without OpenGL. A subclass draws their links.
class BallView : public Canvas {
 public:
  void setModel(CortexLayout layout);
  void setValues(std::vector<double> values, const ColorScale& scale, const Quantity& quantity);  // by node
  // Rings the selected ball, and with dashes those that belong to a selection of another kind.
  void setRings(std::optional<uint32_t> selected, std::vector<uint32_t> related);

  // Starts OpenGL, or compiles one more of the view's shaders. Returns false once nothing is left to do.
  bool warmUp();

  bool isFlat() const { return flat_; }                      // settled by the first painting
  const std::vector<Disc>& discs() const { return discs_; }  // where each node is drawn

 protected:
  static constexpr size_t kLinkLayer = 0, kBallLayer = 1;

  struct Style {
    QString link_shader;
    Orbit home, flat_home;
    int header = 0;  // pixels left free above the balls
    QString ball_shader = "area";
    bool fills_disc = true;  // if not, the line to its label starts nearer to its middle
  };

  // A subclass that gives no `on_click` must override clickAt().
  BallView(const QString& name, Style style, std::function<void(uint32_t ball)> on_click);

  virtual std::vector<Corner> linkQuads() const = 0;
  virtual void setLinkUniforms(QuadRenderer& renderer) const = 0;
  virtual void paintFlatLinks(QPainter& painter) const = 0;
  virtual void paintOver(QPainter& painter) const = 0;
  virtual QString remark() const = 0;  // for the footer
  virtual QString describeBall(size_t ball) const = 0;

  // For other shapes than balls, with a ball_shader of their own.
  virtual std::vector<Corner> ballQuads() const;
  virtual void setBallUniforms(QuadRenderer& renderer, QSize pixels) const;
  virtual void paintFlatBall(QPainter& painter, size_t ball) const;

  void paintCompass(QPainter& painter) const;  // if the places are real

  void reshape();   // the quads have changed
  void rerender();  // only the uniforms have

  const CortexLayout& model() const { return layout_; }
  const Orbit& orbit() const { return orbit_; }
  const ColorScale& scale() const { return scale_; }
  const Quantity& quantity() const { return quantity_; }
  double value(size_t ball) const { return values_[ball]; }
  std::vector<float> levels() const;  // each ball's place on the colour map
  bool hasPicture() const { return !picture_.isNull(); }
  QRect viewport() const;
  std::optional<size_t> ballAt(QPointF point) const;

  void paint(QPainter& painter) override;
  QString describeAt(QPointF point) const override;
  void clickAt(QPointF point) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  void resetCamera();
  void cameraMoved();
  void makeRenderer();
  void setShapes(const std::vector<Corner>& links, const std::vector<Corner>& balls, QSize pixels);
  void renderScene();
  void paintRings(QPainter& painter) const;
  void paintLabels(QPainter& painter) const;
  void paintFooter(QPainter& painter) const;

  Style style_;
  std::function<void(uint32_t)> on_click_;
  CortexLayout layout_;
  std::vector<double> values_;
  ColorScale scale_;
  Quantity quantity_;
  Orbit orbit_;
  std::unique_ptr<QuadRenderer> renderer_;  // made by the first painting or warmUp()
  size_t warm_layers_ = 0;
  bool flat_ = false, shaped_ = false;
  QImage picture_;  // null when it is out of date
  std::vector<Disc> discs_;
  std::vector<QRectF> labels_;
  std::optional<uint32_t> ringed_;
  std::vector<uint32_t> related_;
};

}  // namespace spikehelm::ui

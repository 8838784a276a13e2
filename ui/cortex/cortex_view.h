#pragma once

#include <QImage>
#include <QWidget>
#include <memory>

#include "ui/cortex/layout.h"
#include "ui/plot/plot.h"

namespace spikehelm::ui {

class CortexScene;

// The model's areas as labelled balls coloured by a value: in 3D, or as a flat map without OpenGL.
class CortexView : public QWidget {
 public:
  CortexView();
  ~CortexView() override;

  void setModel(CortexLayout layout);
  void setValues(std::vector<double> values, const ColorScale& scale, const Quantity& quantity);  // by node

  bool isFlat() const { return scene_ == nullptr; }          // settled by the first painting
  const std::vector<Disc>& discs() const { return discs_; }  // where each node is drawn

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  QRect viewport() const;
  void resetCamera();
  void cameraMoved();
  void renderScene();
  void paintFlatMap(QPainter& painter) const;
  void paintLabels(QPainter& painter) const;
  void paintFooter(QPainter& painter) const;
  QString readOutAt(QPointF point) const;

  CortexLayout layout_;
  std::vector<double> values_;
  ColorScale scale_;
  Quantity quantity_;
  Orbit orbit_;
  std::unique_ptr<CortexScene> scene_;
  QImage picture_;  // null when it is out of date
  std::vector<Disc> discs_;
  std::vector<QRectF> labels_;
  std::optional<QPointF> mouse_;
};

}  // namespace spikehelm::ui

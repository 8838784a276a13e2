#pragma once

#include <QWidget>
#include <optional>

namespace spikehelm::ui {

// A view that paints itself, and shows what is under the mouse in a box beside it.
class Canvas : public QWidget {
 public:
  explicit Canvas(const QString& name);

  void setMagnification(double factor);  // of text and lines

 protected:
  // Their coordinates are those of bounds(), which shrinks as the magnification grows.
  virtual void paint(QPainter& painter) = 0;
  virtual QString describeAt(QPointF /*point*/) const { return {}; }
  virtual void clickAt(QPointF /*point*/) {}  // with the left button, and without a drag

  QRectF bounds() const { return {QPointF(), QSizeF(size()) / magnification_}; }
  std::optional<QPointF> mouse() const { return mouse_; }

  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  double magnification_ = 1;
  std::optional<QPointF> mouse_;
  QPointF pressed_at_;
};

}  // namespace spikehelm::ui

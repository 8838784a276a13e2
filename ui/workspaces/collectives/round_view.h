#pragma once

#include <QWidget>
#include <functional>

#include "ui/workspaces/collectives/round_figure.h"

namespace spikehelm::ui {

// Shows a RoundFigure, and what is under the mouse.
class RoundView : public QWidget {
 public:
  RoundView(const QString& name, std::function<void(uint32_t rank)> on_click);

  void setFigure(RoundFigure figure);
  const RoundFigure& figure() const { return figure_; }
  void setMagnification(double factor);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  QRectF bounds() const { return {QPointF(), QSizeF(size()) / magnification_}; }

  std::function<void(uint32_t)> on_click_;
  RoundFigure figure_;
  std::optional<QPointF> mouse_;
  double magnification_ = 1;
};

}  // namespace spikehelm::ui

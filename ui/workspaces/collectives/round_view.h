#pragma once

#include <functional>

#include "ui/widgets/canvas.h"
#include "ui/workspaces/collectives/round_figure.h"

namespace spikehelm::ui {

void paintRounds(QPainter& painter, const QRectF& bounds, const RoundFigure& figure);
QString readOut(const RoundFigure& figure, const QRectF& bounds, QPointF point);
std::optional<uint32_t> rankAt(const RoundFigure& figure, const QRectF& bounds, QPointF point);
QRectF blockBox(const RoundFigure& figure, const QRectF& bounds, size_t column, uint32_t rank, uint32_t slot);

// Shows a RoundFigure, and what is under the mouse.
class RoundView : public Canvas {
 public:
  RoundView(const QString& name, std::function<void(uint32_t rank)> on_click);

  void setFigure(RoundFigure figure);
  void setProgress(double progress);
  const RoundFigure& figure() const { return figure_; }

 protected:
  void paint(QPainter& painter) override { paintRounds(painter, bounds(), figure_); }
  QString describeAt(QPointF point) const override { return readOut(figure_, bounds(), point); }
  void clickAt(QPointF point) override;

 private:
  std::function<void(uint32_t)> on_click_;
  RoundFigure figure_;
};

}  // namespace spikehelm::ui

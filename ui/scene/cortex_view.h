#pragma once

#include <functional>

#include "ui/scene/ball_view.h"

namespace spikehelm::ui {

// The model's areas, and its strongest pathways.
class CortexView : public BallView {
 public:
  CortexView();

  void onClick(std::function<void(uint32_t ball)> pick) { pick_ = std::move(pick); }

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  std::vector<Corner> linkQuads() const override;
  void setLinkUniforms(Stage& stage) const override;
  void paintFlatLinks(QPainter& painter) const override;
  void paintOver(QPainter& painter) const override;
  QString remark() const override;
  QString describeBall(size_t ball) const override;

  std::function<void(uint32_t)> pick_;
  QPointF pressed_at_;
};

}  // namespace spikehelm::ui

#pragma once

#include <functional>

#include "ui/scene/ball_view.h"

namespace spikehelm::ui {

// The model's areas, and its strongest pathways.
class CortexView : public BallView {
 public:
  explicit CortexView(std::function<void(uint32_t ball)> on_click);

 private:
  std::vector<Corner> linkQuads() const override;
  void setLinkUniforms(QuadRenderer& renderer) const override;
  void paintFlatLinks(QPainter& painter) const override;
  void paintOver(QPainter& painter) const override;
  QString remark() const override;
  QString describeBall(size_t ball) const override;
};

}  // namespace spikehelm::ui
